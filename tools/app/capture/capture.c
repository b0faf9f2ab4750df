// A library that `clbench app` preloads into a program. It passes every OpenCL call on, and writes down
// what it sees into the folder that CLBENCH_CAPTURE names:
//   state      counters that all the program's processes share, and that outlive a crash
//   log        one line of JSON for each program, build, captured launch and failed call; text is in hex
//   N.memory   the memory of launch N, before and after it. The driver itself fills this, in queue order
//   N.wait     exists while the program waits for clbench to read the log
// library.ts writes config.h, with the calls, the constants and the layout of `state`.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "config.h"

// Every argument and result of OpenCL fits a register, so one signature serves for all calls.
typedef uintptr_t word;
#define PARAMETERS                                                                                        \
  word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m, \
      word n
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n
enum { MOST_ARGUMENTS = 14 };
typedef word Function(PARAMETERS);
#define EXPORTED __attribute__((visibility("default")))

// `status` and `event` are the positions of those parameters, or negative. A call changes the
// references to objects of `kind` by `references`.
typedef struct {
  const char *name;
  int status, event, kind, references, creates, is_transfer;
  Function *wrapper, *real;
} Call;

#define AS_NUMBER(name, ...) CALL_##name,
enum { CALLS(AS_NUMBER) CALL_COUNT };
static word intercept(int number, word *args);
#define AS_WRAPPER(name, ...) \
  EXPORTED word name(PARAMETERS) { return intercept(CALL_##name, (word[]){ARGUMENTS}); }
CALLS(AS_WRAPPER)
#define AS_ENTRY(name, ...) {#name, __VA_ARGS__, name, NULL},
static Call calls[] = {CALLS(AS_ENTRY)};

// ---- Finding the loader ----

static void *(*real_dlsym)(void *, const char *);

static void find_dlsym(void) {
  const char *versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"};
  for (int n = 0; n < 3 && !real_dlsym; n++) real_dlsym = dlvsym(RTLD_NEXT, "dlsym", versions[n]);
}

static int note_if_loader(struct dl_phdr_info *library, size_t size, void *path) {
  return strstr(library->dlpi_name, "libOpenCL") && (*(const char **)path = library->dlpi_name);
}

// A loader that the program has opened for itself is not in the global scope.
static Function *real(int number) {
  Call *call = &calls[number];
  const char *path;
  if (call->real) return call->real;
  find_dlsym();
  Function *found = real_dlsym(RTLD_NEXT, call->name);
  if (!found && dl_iterate_phdr(note_if_loader, &path))
    found = real_dlsym(dlopen(path, RTLD_LAZY | RTLD_NOLOAD), call->name);
  return call->real = found;
}

static word invoke(int number, const word *x) {
  return real(number)(x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], x[9], x[10], x[11], x[12], x[13]);
}
// Makes a call of our own. Pointers are cast for it, so -Wint-conversion is off.
#define CL(name, ...) invoke(CALL_##name, (word[MOST_ARGUMENTS]){__VA_ARGS__})
#define QUERY(name, object, what, answer) (int32_t) CL(name, object, what, sizeof answer, &answer)

// The loader's own questions to a driver are left alone.
__attribute__((noinline)) static void *wrapped_symbol(void *library, const char *name) {
  void *found = real_dlsym(library, name);
  Dl_info owner;
  for (int n = 0; found && n < CALL_COUNT; n++) {
    if (strcmp(name, calls[n].name)) continue;
    int is_loader =
        found == calls[n].wrapper || (dladdr(found, &owner) && strstr(owner.dli_fname, "libOpenCL"));
    if (is_loader) return real(n) ? calls[n].wrapper : NULL;
  }
  return found;
}

// The last call must be a jump, since RTLD_NEXT depends on who the caller is.
EXPORTED void *dlsym(void *library, const char *name) {
  if (!real_dlsym) find_dlsym();
  if (library != RTLD_NEXT && name[0] == 'c' && name[1] == 'l' && name[2] <= 'Z')
    return wrapped_symbol(library, name);
  return real_dlsym(library, name);
}

// ---- The folder ----

static char *folder;
static int64_t *state;
static __thread int64_t *thread_state;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int64_t add(int slot, int64_t amount) {
  return __atomic_add_fetch(&state[slot], amount, __ATOMIC_RELAXED);
}

static char *path_of(char *path, const char *format, int64_t number) {
  snprintf(path + sprintf(path, "%s/", folder), 32, format, number);
  return path;
}
#define PATH(...) path_of((char[4096 + 32]){0}, __VA_ARGS__)

// The room is reserved first, since a full disk would otherwise kill the program with SIGBUS. The lock
// lasts as long as the mapping, and tells clbench that this process is still alive.
static void *map_file(const char *path, int flags, size_t size) {
  int file = open(path, O_RDWR | O_CLOEXEC | flags, 0600);
  int is_ready = file >= 0 && !posix_fallocate(file, 0, size);
  flock(file, LOCK_SH | LOCK_NB);
  void *start = is_ready ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  return start == MAP_FAILED ? NULL : start;
}

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void drop_lock(void) { pthread_mutex_unlock(&lock); }
static void begin_child(void) { thread_state = NULL, drop_lock(); }

__attribute__((constructor)) static void open_folder(void) {
  folder = strndup(getenv("CLBENCH_CAPTURE") ?: "", 4000);
  if (*folder) state = map_file(PATH("state", 0), 0, 8 * STATE_LENGTH);
  pthread_atfork(take_lock, drop_lock, begin_child);
}

typedef struct {
  FILE *stream;
  char *text;
  size_t size;
} Line;
#define PRINT(line, ...) fprintf((line)->stream, __VA_ARGS__)

static void begin_line(Line *line, const char *kind) {
  line->stream = open_memstream(&line->text, &line->size);
  PRINT(line, "{\"kind\":\"%s\"", kind);
}

static void print_bytes(Line *line, const char *name, const void *bytes, size_t size) {
  PRINT(line, ",\"%s\":\"", name);
  for (size_t n = 0; n < size; n++) PRINT(line, "%02x", ((const uint8_t *)bytes)[n]);
  PRINT(line, "\"");
}

static void print_text(Line *line, const char *name, const char *text) {
  print_bytes(line, name, text, text ? strlen(text) : 0);
}
static void print_hash(Line *line, const char *name, uint64_t hash) {
  PRINT(line, ",\"%s\":\"%lx\"", name, hash);
}

static void print_sizes(Line *line, const char *name, const size_t *sizes, int count) {
  if (!sizes) return;
  PRINT(line, ",\"%s\":[", name);
  for (int n = 0; n < count; n++) PRINT(line, "%zu%c", sizes[n], n + 1 < count ? ',' : ']');
}

// Prints the text that answers a query. The query has `count` arguments before its size.
static void print_answer(Line *line, const char *name, int number, int count, word first, word second,
                         word third) {
  word args[MOST_ARGUMENTS] = {first, second, third};
  size_t size = 0;
  args[count] = 0, args[count + 2] = &size;
  invoke(number, args);
  char *text = calloc(size + 1, 1);
  args[count] = size, args[count + 1] = text;
  invoke(number, args);
  print_text(line, name, text);
  free(text);
}
#define PRINT_INFO(line, name, call, object, what) print_answer(line, name, CALL_##call, 2, object, what, 0)

// The file is opened for each line, since a program may close descriptors that it does not know.
static void end_line(Line *line) {
  PRINT(line, "}\n");
  fclose(line->stream);
  int file = open(PATH("log", 0), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (write(file, line->text, line->size) != (ssize_t)line->size) add(LOST_LINES, 1);
  close(file);
  free(line->text);
}

static void wait_for_clbench(void) {
  const char *path = PATH("%ld.wait", add(SERIAL, 1));
  close(open(path, O_CREAT | O_CLOEXEC, 0600));
  for (int turn = 0; turn < 30000 && !access(path, F_OK); turn++) usleep(1000);
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
  for (size_t n = 0; bytes && n < size; n++) hash = (hash ^ ((const uint8_t *)bytes)[n]) * 0x100000001b3;
  return (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 + 1;
}
static uint64_t hash_text(uint64_t hash, const char *text) {
  return hash_bytes(hash, text, text ? strlen(text) : 0);
}
static uint64_t hash_word(uint64_t hash, uint64_t value) { return hash_bytes(hash, &value, sizeof value); }

// The slot of `state` that counts the events with this hash, or 0 if the table has no room for it.
static int counter_for(uint64_t hash) {
  for (int n = 0; n < 64; n++) {
    int slot = COUNTERS + 2 * ((hash + n) % MOST_COUNTERS);
    int64_t seen = state[slot] ?: __sync_val_compare_and_swap(&state[slot], 0, hash);
    if (!seen || seen == (int64_t)hash) return slot + 1;
  }
  return 0;
}

static int is_first(uint64_t hash) {
  int counter = counter_for(hash);
  return !counter || add(counter, 1) == 1;
}

// ---- Child processes ----

// Counts the children whose environment would not load this library, or not tell it the folder.
static void check_environment(char *const *variables) {
  int found = 0;
  for (; variables && *variables; variables++) {
    if (!strncmp(*variables, "LD_PRELOAD=", 11) && strstr(*variables, "/clbench/capture-")) found |= 1;
    if (!strncmp(*variables, "CLBENCH_CAPTURE=", 16)) found |= 2;
  }
  if (state && found != 3) add(UNCAPTURED_CHILDREN, 1);
}

// Each is looked up when the library is loaded, since dlsym may deadlock after a fork.
#define STARTS_CHILD(name, parameters, arguments, variables)                                          \
  static typeof(name) *real_##name;                                                                   \
  __attribute__((constructor)) static void find_##name(void) {                                        \
    find_dlsym(), real_##name = real_dlsym(RTLD_NEXT, #name);                                         \
  }                                                                                                   \
  EXPORTED int name parameters {                                                                      \
    if (!real_##name) find_##name();                                                                  \
    check_environment(variables);                                                                     \
    return real_##name arguments;                                                                     \
  }
#define SPAWN_PARAMETERS                                                                              \
  (pid_t * id, const char *path, const posix_spawn_file_actions_t *actions,                           \
   const posix_spawnattr_t *attributes, char *const args[], char *const variables[])
STARTS_CHILD(execv, (const char *path, char *const args[]), (path, args), environ)
STARTS_CHILD(execvp, (const char *path, char *const args[]), (path, args), environ)
STARTS_CHILD(execve, (const char *path, char *const args[], char *const variables[]), (path, args, variables),
             variables)
STARTS_CHILD(posix_spawn, SPAWN_PARAMETERS, (id, path, actions, attributes, args, variables), variables)
STARTS_CHILD(posix_spawnp, SPAWN_PARAMETERS, (id, path, actions, attributes, args, variables), variables)

// ---- Objects ----

typedef struct {
  enum { UNSET, VALUE, NO_VALUE, POINTER } kind;
  size_t size;
  void *bytes;
} Argument;

// Only memory objects, samplers, programs, kernels, shared memory and our own events are kept.
typedef struct Object {
  struct Object *next;
  word handle;
  int kind, references, count;
  uint64_t source, build;  // Of a program, the hashes of both. A kernel has its name's in `source`.
  int has_includes;
  Argument *args;  // Of a kernel, `count` of them.
  word detail;     // Of shared memory, its size. Of an event, the kernel's event that it stands for.
} Object;

static Object *objects[4096];

// The lock must be held.
static Object **link_to(word handle) {
  Object **link = &objects[handle * 0x9e3779b97f4a7c15 >> 52];
  while (*link && (*link)->handle != handle) link = &(*link)->next;
  return link;
}

// A copy, which has no handle if there is no such object.
static Object look_up(word handle) {
  take_lock();
  Object found = *(*link_to(handle) ?: &(Object){0});
  drop_lock();
  return found;
}

static void store(Object object) {
  take_lock();
  Object **link = link_to(object.handle);
  object.next = *link ? (*link)->next : NULL;
  object.references = object.references ?: 1;
  *(*link = *link ?: malloc(sizeof object)) = object;
  drop_lock();
}

static void count_reference(word handle, int change) {
  take_lock();
  Object **link = link_to(handle), *object = *link;
  int is_gone = object && (object->references += change) == 0;
  if (is_gone) *link = object->next;
  drop_lock();
  if (!is_gone) return;
  if (object->kind == KIND_event) CL(clReleaseEvent, object->detail);
  for (int n = 0; n < object->count; n++) free(object->args[n].bytes);
  free(object->args), free(object);
}

static void set_argument(word handle, uint32_t index, Argument given) {
  Object kernel = look_up(handle);
  if (index >= (uint32_t)kernel.count) return;
  Argument *argument = &kernel.args[index];
  if (given.bytes)
    given.bytes = memcpy(realloc(argument->bytes, given.size + 1), given.bytes, given.size);
  else
    free(argument->bytes);
  *argument = given;
}

static void add_kernel(word handle, uint64_t build) {
  uint32_t count = 0;
  char name[1024] = "";
  QUERY(clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS, count);
  QUERY(clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME, name);
  store((Object){.handle = handle,
                 .kind = KIND_kernel,
                 .source = hash_text(build, name),
                 .build = build,
                 .count = count,
                 .args = calloc(count + 1, sizeof(Argument))});
}

// ---- Programs ----

static void add_program(word handle, const char *form, uint32_t count, const char **parts,
                        const size_t *sizes) {
  Line all = {0}, line;
  all.stream = open_memstream(&all.text, &all.size);
  for (uint32_t n = 0; n < count; n++)
    fwrite(parts[n], 1, sizes && sizes[n] ? sizes[n] : strlen(parts[n]), all.stream);
  fclose(all.stream);
  uint64_t hash = hash_bytes(0, all.text, all.size);
  int has_includes = !strcmp(form, "source") && 
                     (memmem(all.text, all.size, "include", 7) || memmem(all.text, all.size, "import", 6));
  store((Object){.handle = handle, .kind = KIND_program, .source = hash, .has_includes = has_includes});
  if (is_first(hash)) {
    begin_line(&line, form);
    print_hash(&line, "id", hash);
    print_bytes(&line, "bytes", all.text, strcmp(form, "binary") ? all.size : 0);
    end_line(&line);
  }
  free(all.text);
}

static void note_constant(word *args) {
  Object program = look_up(args[0]);
  Line line;
  begin_line(&line, "constant");
  print_hash(&line, "of", program.source);
  print_hash(&line, "id",
             program.source = hash_bytes(hash_word(program.source, (uint32_t)args[1]), args[3], args[2]));
  PRINT(&line, ",\"number\":%u", (uint32_t)args[1]);
  print_bytes(&line, "bytes", args[3], args[2]);
  end_line(&line);
  if (program.handle) store(program);
}

// A program may save a binary and load it again, so each is noted with the build that it came from.
static void note_binaries(word handle, char **binaries) {
  size_t sizes[64] = {0};
  QUERY(clGetProgramInfo, handle, CL_PROGRAM_BINARY_SIZES, sizes);
  for (int n = 0; n < 64 && sizes[n]; n++) {
    Line line;
    begin_line(&line, "saved");
    print_hash(&line, "id", hash_bytes(0, binaries[n], sizes[n]));
    print_hash(&line, "build", look_up(handle).build);
    end_line(&line);
  }
}

static word first_device(word program, const word *given) {
  word devices[64] = {0};
  if (!given) QUERY(clGetProgramInfo, program, CL_PROGRAM_DEVICES, devices);
  return given ? *given : *devices;
}

static void describe_device(Line *line, word device) {
  word platform = 0, all[64] = {0};
  int index = 0;
  QUERY(clGetDeviceInfo, device, CL_DEVICE_PLATFORM, platform);
  CL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 64, all);
  while (index < 64 && all[index] != device) index++;
  PRINT_INFO(line, "platform", clGetPlatformInfo, platform, CL_PLATFORM_NAME);
  PRINT_INFO(line, "device", clGetDeviceInfo, device, CL_DEVICE_NAME);
  PRINT(line, ",\"deviceIndex\":%d", index);
}

// Notes a build before the driver begins it, since it may not survive that. Returns the build's hash, or 0
// if the call names no program. The parts are the headers of a compilation, or the inputs of a link.
static uint64_t note_build(int number, const word *args) {
  int is_link = number == CALL_clLinkProgram, has_headers = number == CALL_clCompileProgram;
  const char *options = args[3], **names = has_headers ? args[6] : NULL;
  const word *parts = args[5];
  uint32_t count = (is_link || names) && parts ? args[4] : 0;
  Object program = is_link ? (Object){0} : look_up(args[0]);
  word known = is_link && count ? look_up(*parts).handle : program.handle;
  if (!known) return 0;
  // The same source may find other headers the next time.
  uint64_t build = hash_word(hash_text(program.source, options), program.has_includes ? add(SERIAL, 1) : 0);
  for (uint32_t n = 0; n < count; n++) build = hash_word(build, look_up(parts[n]).build);
  if (!is_first(build)) return build;
  word device = first_device(known, (uint32_t)args[1] ? args[2] : NULL);
  Line line;
  begin_line(&line, is_link ? "link" : "build");
  PRINT(&line, ",\"counter\":%d", counter_for(build));
  print_hash(&line, "id", build);
  print_hash(&line, "of", program.source);
  print_text(&line, "options", options);
  print_text(&line, "folder", getcwd((char[4096]){0}, 4096));
  describe_device(&line, device);
  PRINT_INFO(&line, "version", clGetDeviceInfo, device, CL_DEVICE_VERSION);
  PRINT_INFO(&line, "extensions", clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
  PRINT(&line, ",\"parts\":[");
  for (uint32_t n = 0; n < count; n++) {
    Object part = look_up(parts[n]);
    PRINT(&line, "%s{\"id\":\"%lx\"", n ? "," : "", names ? part.source : part.build);
    print_text(&line, "name", names ? names[n] : NULL);
    PRINT(&line, "}");
  }
  PRINT(&line, "]");
  end_line(&line);
  // The program may delete its headers once they are built.
  if (program.has_includes) wait_for_clbench();
  return build;
}

static void set_build(word handle, uint64_t build) {
  Object program = look_up(handle);
  program.handle = handle, program.kind = KIND_program, program.build = build;
  store(program);
}

// ---- User events ----
//
// A user event that fails cancels the commands behind it, and drivers differ in how far that reaches. PoCL 3.1
// also aborts if it cancels a command whose event has been released.

static int open_user_events, has_cancelled;
static word *held_events;
static size_t held_count;

static int may_be_cancelled(void) {
  take_lock();
  int may = open_user_events > 0 || has_cancelled;
  drop_lock();
  return may;
}

// Releases an event of our own as soon as no user event can cancel its command.
static void release_event(word event) {
  take_lock();
  int is_held = open_user_events > 0;
  if (is_held)
    (held_events = realloc(held_events, (held_count + 1) * sizeof event))[held_count++] = event;
  drop_lock();
  if (!is_held) CL(clReleaseEvent, event);
}

static void count_user_event(int change, int has_failed) {
  word *events = NULL;
  size_t count = 0;
  take_lock();
  has_cancelled |= has_failed;
  if (!(open_user_events += change))
    events = held_events, count = held_count, held_events = NULL, held_count = 0;
  drop_lock();
  while (count) CL(clReleaseEvent, events[--count]);
  free(events);
}

// ---- Launches ----

// The memory behind one argument, and its place in the first half of a launch's file.
typedef struct {
  word object, pointer;
  size_t size, region[3], at;
} Piece;

// Commands that run one after another, on any kind of queue.
typedef struct {
  word queue, context, last;
  int32_t status;
} Chain;

// Adds the command that `args` begin. Its wait list is at `position`.
static void extend(Chain *chain, int number, int position, word *args) {
  word event = 0;
  if (chain->status) return;
  args[position] = 1, args[position + 1] = &chain->last, args[position + 2] = &event;
  if (!(chain->status = invoke(number, args))) release_event(chain->last), chain->last = event;
}
#define EXTEND(chain, name, position, ...) \
  extend(chain, CALL_##name, position, (word[MOST_ARGUMENTS]){(chain)->queue, __VA_ARGS__})

static void read_piece(Chain *chain, const Piece *piece, char *into) {
  size_t origin[3] = {0};
  uint64_t flags = 0;
  if (piece->pointer) return EXTEND(chain, clEnqueueSVMMemcpy, 5, 0, into, piece->pointer, piece->size);
  QUERY(clGetMemObjectInfo, piece->object, CL_MEM_FLAGS, flags);
  if (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) {
    word copy = CL(clCreateBuffer, chain->context, 0, piece->size, NULL, &(int32_t){0});
    if (piece->region[0])
      EXTEND(chain, clEnqueueCopyImageToBuffer, 6, piece->object, copy, origin, piece->region, 0);
    else
      EXTEND(chain, clEnqueueCopyBuffer, 6, piece->object, copy, 0, 0, piece->size);
    EXTEND(chain, clEnqueueReadBuffer, 6, copy, 0, 0, piece->size, into);
    if (copy) CL(clReleaseMemObject, copy);
  } else if (piece->region[0])
    EXTEND(chain, clEnqueueReadImage, 8, piece->object, 0, origin, piece->region, 0, 0, into);
  else
    EXTEND(chain, clEnqueueReadBuffer, 6, piece->object, 0, 0, piece->size, into);
}

static Piece describe_memory(Line *line, word object) {
  Piece piece = {.object = object};
  uint32_t type = 0, format[2] = {0};
  word parent = 0, grandparent = 0;
  size_t offset = 0, pixel = 0, layers = 0, *region = piece.region;
  QUERY(clGetMemObjectInfo, object, CL_MEM_TYPE, type);
  QUERY(clGetMemObjectInfo, object, CL_MEM_ASSOCIATED_MEMOBJECT, parent);
  if (parent) QUERY(clGetMemObjectInfo, parent, CL_MEM_ASSOCIATED_MEMOBJECT, grandparent);
  print_hash(line, "storage", grandparent ?: parent ?: object);
  if (type == CL_MEM_OBJECT_BUFFER) {
    QUERY(clGetMemObjectInfo, object, CL_MEM_OFFSET, offset);
    QUERY(clGetMemObjectInfo, object, CL_MEM_SIZE, piece.size);
    PRINT(line, ",\"kind\":\"buffer\",\"offset\":%zu", offset);
  } else if (type != CL_MEM_OBJECT_PIPE && !QUERY(clGetImageInfo, object, CL_IMAGE_FORMAT, format)) {
    QUERY(clGetImageInfo, object, CL_IMAGE_ELEMENT_SIZE, pixel);
    QUERY(clGetImageInfo, object, CL_IMAGE_WIDTH, region[0]);
    QUERY(clGetImageInfo, object, CL_IMAGE_HEIGHT, region[1]);
    QUERY(clGetImageInfo, object, CL_IMAGE_DEPTH, region[2]);
    QUERY(clGetImageInfo, object, CL_IMAGE_ARRAY_SIZE, layers);
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) region[1] = layers;
    if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY) region[2] = layers;
    region[1] = region[1] ?: 1, region[2] = region[2] ?: 1;
    piece.size = pixel * region[0] * region[1] * region[2];
    PRINT(line, ",\"kind\":\"image\",\"type\":%u,\"order\":%u,\"dataType\":%u", type, format[0], format[1]);
    print_sizes(line, "region", region, 3);
  } else
    PRINT(line, ",\"kind\":\"pipe\"");
  return piece;
}

// A pointer into shared memory may be used to reach any of its allocation, so the piece is all of that.
static Piece describe_pointer(Line *line, word pointer) {
  Piece piece = {0};
  take_lock();
  for (size_t n = 0; n < sizeof objects / sizeof *objects; n++)
    for (Object *each = objects[n]; each; each = each->next)
      if (each->kind == KIND_shared && pointer - each->handle < each->detail)
        piece = (Piece){.pointer = each->handle, .size = each->detail};
  drop_lock();
  PRINT(line, ",\"kind\":\"%s\",\"offset\":%zu",
        !pointer     ? "null"
        : piece.size ? "shared"
                     : "foreign",
        pointer - piece.pointer);
  print_hash(line, "storage", piece.pointer);
  return piece;
}

static Piece describe_argument(Line *line, Argument argument) {
  word value = argument.bytes && argument.size == sizeof(word) ? *(word *)argument.bytes : 0;
  Object object = argument.kind == VALUE ? look_up(value) : (Object){0};
  uint32_t normalized = 0, addressing = 0, filter = 0;
  if (argument.kind == POINTER) return describe_pointer(line, value);
  if (object.handle && object.kind == KIND_memory) return describe_memory(line, value);
  if (object.handle && object.kind == KIND_sampler) {
    QUERY(clGetSamplerInfo, value, CL_SAMPLER_NORMALIZED_COORDS, normalized);
    QUERY(clGetSamplerInfo, value, CL_SAMPLER_ADDRESSING_MODE, addressing);
    QUERY(clGetSamplerInfo, value, CL_SAMPLER_FILTER_MODE, filter);
    PRINT(line, ",\"kind\":\"sampler\",\"normalized\":%u,\"addressing\":%u,\"filter\":%u", normalized,
          addressing, filter);
  } else if (argument.kind == VALUE) {
    PRINT(line, ",\"kind\":\"value\"");
    print_bytes(line, "bytes", argument.bytes, argument.size);
  } else
    PRINT(line, ",\"kind\":\"%s\",\"localSize\":%zu", argument.kind == UNSET ? "foreign" : "local",
          argument.size);
  return (Piece){0};
}

static void describe_shared_memory(Line *line) {
  PRINT(line, ",\"allocations\":\"");
  take_lock();
  for (size_t n = 0; n < sizeof objects / sizeof *objects; n++)
    for (Object *each = objects[n]; each; each = each->next)
      if (each->kind == KIND_shared) PRINT(line, "%lx+%lx ", each->handle, each->detail);
  drop_lock();
  PRINT(line, "\"");
}

// A file begins with its size and its flags. That of a half is set once the half is whole.
typedef struct {
  int64_t size, has_begun, has_before, has_after, has_ended;
  char halves[];
} Snapshot;

static Snapshot *open_snapshot(int64_t serial, size_t half) {
  int64_t size = sizeof(Snapshot) + 2 * half;
  // clbench stores equal contents once, and gives back the room that this saves.
  if (state[BYTES_TAKEN] + size - state[BYTES_SAVED] > state[MOST_BYTES]) wait_for_clbench();
  int fits = add(BYTES_TAKEN, size) - state[BYTES_SAVED] <= state[MOST_BYTES];
  Snapshot *snapshot = fits ? map_file(PATH("%ld.memory", serial), O_CREAT, size) : NULL;
  if (snapshot)
    snapshot->size = size;
  else
    add(BYTES_TAKEN, -size);
  return snapshot;
}

// Reads may still be under way when a later command fails, so the file then stays mapped.
static void close_snapshot(word event, int32_t status, Snapshot *snapshot) {
  if (status != CL_COMPLETE || !snapshot->has_before) return;
  snapshot->has_ended = 1;
  munmap(snapshot, snapshot->size);
}

// Enqueues the kernel behind the chain, so that a failure in the program's wait list reaches it by one path:
// Intel's runtime crashes if there are two. In an in-order queue, some drivers pass none along the chain.
static int32_t launch_after(const Chain *chain, const word *args, word *event) {
  uint64_t properties = 0;
  QUERY(clGetCommandQueueInfo, chain->queue, CL_QUEUE_PROPERTIES, properties);
  int is_ordered = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  return CL(clEnqueueNDRangeKernel, args[0], args[1], args[2], args[3], args[4], args[5],
            is_ordered ? args[6] : 1, is_ordered ? args[7] : (word)&chain->last, event);
}

// Enqueues the launch between reads of its memory. Nothing here waits for the device.
static int32_t launch_between_reads(word *args, const Piece *pieces, int count, Snapshot *snapshot) {
  Chain chain = {.queue = args[0]};
  size_t half = (snapshot->size - sizeof *snapshot) / 2;
  QUERY(clGetCommandQueueInfo, chain.queue, CL_QUEUE_CONTEXT, chain.context);
  word one = CL(clCreateBuffer, chain.context, CL_MEM_COPY_HOST_PTR, 8, &(int64_t){1}, &chain.status),
       kernel_event = 0;
  chain.status =
      CL(clEnqueueReadBuffer, chain.queue, one, 0, 0, 8, &snapshot->has_begun, args[6], args[7], &chain.last);
  for (int n = 0; n < count; n++) read_piece(&chain, &pieces[n], snapshot->halves + pieces[n].at);
  EXTEND(&chain, clEnqueueReadBuffer, 6, one, 0, 0, 8, &snapshot->has_before);

  int32_t status =
      chain.last ? launch_after(&chain, args, &kernel_event) : invoke(CALL_clEnqueueNDRangeKernel, args);
  if (kernel_event) release_event(chain.last), CL(clRetainEvent, chain.last = kernel_event);
  // A read behind the kernel would stand between its cancellation and the commands that wait for it.
  if (kernel_event && !may_be_cancelled()) {
    for (int n = 0; n < count; n++) read_piece(&chain, &pieces[n], snapshot->halves + half + pieces[n].at);
    EXTEND(&chain, clEnqueueReadBuffer, 6, one, 0, 0, 8, &snapshot->has_after);
  }
  if (one) CL(clReleaseMemObject, one);
  if (!chain.last) return status;
  CL(clSetEventCallback, chain.last, CL_COMPLETE, close_snapshot, snapshot);
  if (!kernel_event || !args[8]) {
    release_event(chain.last);
    if (kernel_event) release_event(kernel_event);
    return status;
  }
  // The program gets the last event, so that what waits for the kernel cannot overtake the reads.
  *(word *)args[8] = chain.last;
  if (chain.last == kernel_event)
    release_event(kernel_event);
  else
    store((Object){.handle = chain.last, .kind = KIND_event, .detail = kernel_event});
  return status;
}

// Any other status means that the call itself is invalid.
static int is_shortage(int32_t status) {
  return status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY ||
         status == CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

static int32_t capture_launch(word *args, Object kernel, int counter) {
  int64_t serial = add(SERIAL, 1);
  Piece *pieces = calloc(kernel.count + 1, sizeof *pieces);
  int count = 0;
  size_t half = 0;
  Line line;
  begin_line(&line, "launch");
  PRINT(&line, ",\"serial\":%ld,\"counter\":%d", serial, counter);
  print_hash(&line, "build", kernel.build);
  PRINT_INFO(&line, "kernel", clGetKernelInfo, args[1], CL_KERNEL_FUNCTION_NAME);
  print_sizes(&line, "offset", args[3], args[2]), print_sizes(&line, "global", args[4], args[2]),
      print_sizes(&line, "local", args[5], args[2]);
  word device = 0;
  QUERY(clGetCommandQueueInfo, args[0], CL_QUEUE_DEVICE, device);
  describe_device(&line, device);
  describe_shared_memory(&line);
  PRINT(&line, ",\"args\":[");
  for (int n = 0; n < kernel.count; n++) {
    PRINT(&line, "%s{\"index\":%d", n ? "," : "", n);
    Piece piece = describe_argument(&line, kernel.args[n]);
    int same = 0;
    while (same < count && (pieces[same].object != piece.object || pieces[same].pointer != piece.pointer))
      same++;
    if (same == count && piece.size)
      piece.at = half, half += (piece.size + 127) / 128 * 128, pieces[count++] = piece;
    PRINT(&line, ",\"size\":%zu,\"at\":%zu}", piece.size, pieces[same].at);
  }
  Snapshot *snapshot = open_snapshot(serial, half);
  PRINT(&line, "],\"hasRoom\":%d", snapshot != NULL);
  end_line(&line);

  int32_t status = snapshot ? launch_between_reads(args, pieces, count, snapshot)
                            : invoke(CALL_clEnqueueNDRangeKernel, args);
  free(pieces);
  if (status) {
    begin_line(&line, is_shortage(status) ? "refused" : "invalid");
    PRINT(&line, ",\"serial\":%ld", serial);
    end_line(&line);
  }
  return status;
}

static int32_t launch(word *args) {
  Object kernel = look_up(args[1]);
  uint32_t dimensions = args[2] = (uint32_t)args[2];
  if (!kernel.handle || !args[4] || dimensions - 1 > 2) return invoke(CALL_clEnqueueNDRangeKernel, args);
  size_t size = dimensions * sizeof(size_t);
  int counter =
      counter_for(hash_bytes(hash_bytes(kernel.source, args[4], size), args[5], size)) ?: UNLISTED_LAUNCHES;
  state[LATEST_LAUNCH] = counter;
  int is_wanted = add(counter, 1) <= state[MOST_LAUNCHES] && counter != UNLISTED_LAUNCHES;
  int32_t status =
      is_wanted ? capture_launch(args, kernel, counter) : invoke(CALL_clEnqueueNDRangeKernel, args);
  if (status && !is_shortage(status)) add(counter, -1);
  return status;
}

// ---- Calls ----

static int is_build(int number) {
  return number == CALL_clBuildProgram || number == CALL_clCompileProgram || number == CALL_clLinkProgram;
}

static void note_failure(int number, const word *args, word result, int32_t status) {
  word program = !is_build(number) ? 0 : number == CALL_clLinkProgram ? result : args[0];
  int counter = counter_for(hash_word(hash_word(look_up(program).source, number), status));
  if (!counter || add(counter, 1) > 1) return;
  Line line;
  begin_line(&line, "failure");
  PRINT(&line, ",\"call\":%d,\"status\":%d,\"counter\":%d", number, status, counter);
  if (is_build(number)) PRINT(&line, ",\"build\":%ld", thread_state[THREAD_BUILD]);
  if (program)
    print_answer(&line, "log", CALL_clGetProgramBuildInfo, 3, program, first_device(program, args[2]),
                 CL_PROGRAM_BUILD_LOG);
  end_line(&line);
}

// The loader says nothing of a driver that it cannot load. CLBENCH_DRIVERS has a line for each library.
static void note_unloadable_drivers(void) {
  if (!is_first(hash_word(getpid(), CALL_clGetPlatformIDs))) return;
  char *list = strdup(getenv("CLBENCH_DRIVERS") ?: ""), *rest = list;
  for (char *name; (name = strsep(&rest, "\n"));) {
    if (!*name || dlopen(name, RTLD_LAZY | RTLD_NOLOAD) || dlopen(name, RTLD_LAZY)) continue;
    Line line;
    begin_line(&line, "unloadable");
    print_text(&line, "library", name);
    print_text(&line, "error", dlerror());
    end_line(&line);
  }
  free(list);
}

static void note_success(int number, word *args, word result) {
  const Call *call = &calls[number];
  if (call->creates && (call->kind == KIND_memory || call->kind == KIND_sampler))
    store((Object){.handle = result, .kind = call->kind});
  if (call->references) add(REFERENCES + call->kind, call->references);
  if (call->event >= 0 && args[call->event]) add(REFERENCES + KIND_event, 1);
  switch (number) {
  case CALL_clCreateProgramWithSource: return add_program(result, "source", args[1], args[2], args[3]);
  case CALL_clCreateProgramWithIL: return add_program(result, "spirv", 1, &args[1], &args[2]);
  case CALL_clCreateProgramWithBinary: return add_program(result, "binary", 1, args[4], args[3]);
  case CALL_clSetProgramSpecializationConstant: return note_constant(args);
  case CALL_clCreateUserEvent: return count_user_event(1, 0);
  case CALL_clSetUserEventStatus: return count_user_event(-1, (int32_t)args[1] < 0);
  case CALL_clGetProgramInfo:
    if ((uint32_t)args[1] == CL_PROGRAM_BINARIES && args[3]) note_binaries(args[0], args[3]);
    return;
  case CALL_clCreateKernel: return add_kernel(result, look_up(args[0]).build);
  case CALL_clCreateKernelsInProgram:
    for (uint32_t n = 0; args[2] && n < *(uint32_t *)args[3]; n++)
      add(REFERENCES + KIND_kernel, 1), add_kernel(((word *)args[2])[n], look_up(args[0]).build);
    return;
  case CALL_clCloneKernel: {
    Object original = look_up(args[0]);
    add_kernel(result, original.build);
    for (int n = 0; n < original.count; n++) set_argument(result, n, original.args[n]);
    return;
  }
  case CALL_clSetKernelArg:
    return set_argument(args[0], args[1], (Argument){args[3] ? VALUE : NO_VALUE, args[2], args[3]});
  case CALL_clSetKernelArgSVMPointer:
    return set_argument(args[0], args[1], (Argument){POINTER, sizeof(word), &args[2]});
  case CALL_clSVMAlloc: return store((Object){.handle = result, .kind = KIND_shared, .detail = args[2]});
  case CALL_clEnqueueSVMFree:
    for (uint32_t n = 0; n < (uint32_t)args[1]; n++)
      add(REFERENCES + KIND_shared, -1), count_reference(((word *)args[2])[n], -1);
    return;
  case CALL_clGetExtensionFunctionAddressForPlatform:
    if (result && !strcmp(args[1], "clCommandNDRangeKernelKHR")) state[MAY_RECORD_LAUNCHES] = 1;
  }
}

static int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ll + now.tv_nsec;
}

static word invoke_timed(int number, const word *args, int count_slot, int time_slot) {
  int64_t start = nanoseconds();
  word result = invoke(number, args);
  add(time_slot, nanoseconds() - start), add(count_slot, 1);
  return result;
}

static void begin_building(uint64_t hash) { thread_state[THREAD_BUILD] = hash ? counter_for(hash) : 0; }

static word build(int number, const word *args) {
  uint64_t hash = note_build(number, args);
  begin_building(hash);
  word result = invoke_timed(number, args, BUILDS, BUILD_NANOSECONDS);
  if (number == CALL_clLinkProgram ? result : !(int32_t)result)
    set_build(number == CALL_clLinkProgram ? result : args[0], hash);
  return result;
}

static word dispatch(int number, word *args) {
  const Call *call = &calls[number];
  int asks_for_type = number == CALL_clGetEventInfo && (uint32_t)args[1] == CL_EVENT_COMMAND_TYPE;
  if (asks_for_type || number == CALL_clGetEventProfilingInfo) args[0] = look_up(args[0]).detail ?: args[0];
  // This comes first, since another thread may get the same handle as soon as it is released.
  if (call->references && !call->creates) count_reference(args[number == CALL_clSVMFree], call->references);
  if (number == CALL_clEnqueueNDRangeKernel) return launch(args);
  if (number == CALL_clEnqueueTask)
    return launch((word[MOST_ARGUMENTS]){args[0], args[1], 1, 0, &(size_t){1}, &(size_t){1}, args[2], args[3],
                                         args[4]});
  if (is_build(number)) return build(number, args);
  // Some drivers leave a part of the build until here.
  if (number == CALL_clCreateKernel || number == CALL_clCreateKernelsInProgram)
    begin_building(look_up(args[0]).build);
  return call->is_transfer ? invoke_timed(number, args, TRANSFERS, TRANSFER_NANOSECONDS) : invoke(number, args);
}

static word intercept(int number, word *args) {
  const Call *call = &calls[number];
  if (!state) return invoke(number, args);
  if (!thread_state) {
    thread_state = &state[THREADS + THREAD_LENGTH * (add(THREADS_SEEN, 1) % MOST_THREADS)];
    thread_state[THREAD_PROCESS] = getpid();
  }
  // A callback may make calls inside another.
  int64_t outer = thread_state[THREAD_CALL], outer_build = thread_state[THREAD_BUILD];
  thread_state[THREAD_CALL] = number + 1, thread_state[THREAD_BUILD] = 0, thread_state[THREAD_CALLS]++;
  int32_t own_status = 0, own_count;
  if (call->status >= 0 && !args[call->status]) args[call->status] = &own_status;
  if (number == CALL_clCreateKernelsInProgram && args[2] && !args[3]) args[3] = &own_count;

  word result = dispatch(number, args);
  int32_t status = call->status >= 0                ? *(int32_t *)args[call->status]
                   : call->status == RETURNS_STATUS ? (int32_t)result
                                                    : 0;
  if (status)
    note_failure(number, args, result, status);
  else if (result || !call->creates)
    note_success(number, args, result);
  if (number == CALL_clGetPlatformIDs) note_unloadable_drivers();
  thread_state[THREAD_CALL] = outer, thread_state[THREAD_BUILD] = outer_build;
  return result;
}
