# shellcheck shell=bash
# Unpacks another system's programs into a folder, from the sources that apt and npm already use.

# The address of the Debian archive that this machine installs from.
debian_archive() {
  # shellcheck disable=SC2016
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Identifier: Packages' | head -n 1
}

# unpack_debian FOLDER RELEASE ARCHITECTURE PACKAGE…
# Unpacks the packages with all that they depend on. The machine's own packages and lists stay as they are.
unpack_debian() {
  local root=$1 release=$2 architecture=$3 state=$1.apt package folder
  shift 3
  [[ -n $(debian_archive) ]] || install_packages "the list of packages is missing" dpkg
  [[ -n $(debian_archive) ]] || { say "apt has no source for Debian's packages" && return 1; }
  say "unpacking Debian's $* ($release, $architecture) into ${root#"$ROOT"/}"
  rm -rf "$root" "$state"
  mkdir -p "$state"/{lists,archives}/partial "$state/empty"
  touch "$state/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_archive) $release main" \
    >"$state/sources.list"
  local apt=(
    apt-get -qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
    -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/empty"
    -o "Dir::State::Lists=$state/lists" -o "Dir::State::status=$state/status"
    -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none
  )
  "${apt[@]}" update >&2
  "${apt[@]}" install --yes --download-only --no-install-recommends "$@" >&2
  for folder in bin lib lib64 sbin; do
    mkdir -p "$root/usr/$folder"
    ln -s "usr/$folder" "$root/$folder"
  done
  for package in "$state"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar --extract --keep-directory-symlink --directory "$root"
  done
}

# unpack_npm FOLDER PACKAGE
unpack_npm() {
  say "unpacking npm's $2 into ${1#"$ROOT"/}"
  mkdir -p "$1"
  (cd "$1" && tar --extract --strip-components 1 --file "$(npm pack --silent "$2")" && rm ./*.tgz)
}
