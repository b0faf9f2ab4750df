// A layer for the OpenCL loader. It makes a real driver answer as another device would, and refuse what
// that device would refuse. mod.ts writes its settings:
//
// CLBENCH_STAND_IN_ANSWERS has one rule a line: a query's number, an action, and what the action needs.
//   refuse               the query is unknown
//   text TEXT            the answer is this text
//   set N, mask N        the answer is N, or keeps only the bits of N
//   atMost N…, atLeast N the answer, or each number of it, is held to a bound
//   words WORD…          of a text, only these words are kept
//   names WORD…          of a list with versions, only the entries with these names are kept
//   versions WORD…       of such a list, only the entries with these versions, such as 1.2, are kept
// CLBENCH_STAND_IN_UNDECLARED and CLBENCH_STAND_IN_UNDEFINED are regular expressions for the built-in
// names and the macros of OpenCL C that the device lacks. CLBENCH_STAND_IN_LANGUAGES has its versions.
//
// All else follows from the answers, so the refusals cannot disagree with them.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <ctype.h>
#include <dlfcn.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WAITS cl_uint count, const cl_event *waits, cl_event *event
#define ANSWER size_t room, void *out, size_t *size
#define LENGTH(array) (sizeof array / sizeof *array)

static cl_icd_dispatch real, layer;

// ---- Answers

typedef struct {
  cl_uint query;
  const char *action, *argument;
} Rule;

static Rule rules[256];
static size_t rule_count;

static const Rule *rule_for(cl_uint query) {
  for (size_t n = 0; n < rule_count; n++)
    if (rules[n].query == query) return rules + n;
  return NULL;
}

static int has_word(const char *words, const char *word) {
  size_t length = strlen(word);
  for (const char *at = words; length && (at = strstr(at, word)); at += length)
    if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return 1;
  return 0;
}

static cl_int give(const void *value, size_t length, ANSWER) {
  if (out && room < length) return CL_INVALID_VALUE;
  if (out) memcpy(out, value, length);
  if (size) *size = length;
  return CL_SUCCESS;
}

// The drivers beneath have this extension without listing it, since they have the full profile.
#define EMBEDDED_LONGS "cles_khr_int64"

// Changes the real driver's answer in place, and returns its new length.
static size_t apply(const Rule *rule, char *answer, size_t length) {
#define IS(name) !strcmp(rule->action, name)
  if (IS("text")) return stpcpy(answer, rule->argument) - answer + 1;
  if (IS("words")) {
    char *rest = strdupa(answer), *end = answer;
    for (char *word; (word = strsep(&rest, " "));)
      if (has_word(rule->argument, word)) end += sprintf(end, end == answer ? "%s" : " %s", word);
    end = stpcpy(end, has_word(rule->argument, EMBEDDED_LONGS) ? " " EMBEDDED_LONGS : "");
    return end - answer + 1;
  }
  if (IS("names") || IS("versions")) {
    cl_name_version *entries = (void *)answer, *kept = entries;
    for (size_t n = 0; n < length / sizeof *entries; n++) {
      char version[16];
      sprintf(version, "%u.%u", CL_VERSION_MAJOR(entries[n].version), CL_VERSION_MINOR(entries[n].version));
      if (has_word(rule->argument, IS("names") ? entries[n].name : version)) *kept++ = entries[n];
    }
    if (has_word(rule->argument, EMBEDDED_LONGS)) *kept++ = (cl_name_version){CL_MAKE_VERSION(1, 0, 0), EMBEDDED_LONGS};
    return (char *)kept - answer;
  }
  size_t width = length < sizeof(cl_ulong) ? length : sizeof(cl_ulong), done = 0;
  for (char *rest = (char *)rule->argument; *rest && done < length; done += width) {
    cl_ulong given = strtoull(rest, &rest, 10), value = 0;
    memcpy(&value, answer + done, width);
    if (IS("mask")) value &= given;
    else if (IS("set") || (IS("atMost") ? given < value : given > value)) value = given;
    memcpy(answer + done, &value, width);
  }
  return done;
}

// Defines a clGet…Info call that follows the rules. The numbers of all kinds of query differ.
#define INFO(name, PARAMETERS, ...) \
  static cl_int name##_by_rule PARAMETERS { \
    const Rule *rule = rule_for(query); \
    if (!rule) return real.name(__VA_ARGS__, query, room, out, size); \
    if (IS("refuse")) return CL_INVALID_VALUE; \
    _Alignas(cl_ulong) char answer[16384]; \
    size_t length; \
    return real.name(__VA_ARGS__, query, sizeof answer, answer, &length) \
      ?: give(answer, apply(rule, answer, length), room, out, size); \
  }
#define OBJECT_INFO(name, type) INFO(name, (type object, cl_uint query, ANSWER), object)
#define DEVICE_INFO(name, type) INFO(name, (type object, cl_device_id on, cl_uint query, ANSWER), object, on)
OBJECT_INFO(clGetPlatformInfo, cl_platform_id)
OBJECT_INFO(clGetDeviceInfo, cl_device_id)
OBJECT_INFO(clGetCommandQueueInfo, cl_command_queue)
OBJECT_INFO(clGetMemObjectInfo, cl_mem)
OBJECT_INFO(clGetSamplerInfo, cl_sampler)
OBJECT_INFO(clGetProgramInfo, cl_program)
OBJECT_INFO(clGetEventProfilingInfo, cl_event)
DEVICE_INFO(clGetProgramBuildInfo, cl_program)
DEVICE_INFO(clGetKernelWorkGroupInfo, cl_kernel)

// A test has one platform, whose devices are alike.
static cl_device_id the_device(void) {
  static cl_device_id device;
  cl_platform_id platform;
  if (!device && !real.clGetPlatformIDs(1, &platform, NULL))
    real.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  return device;
}

// The stand-in's answer to a numeric query, or 0 if it refuses the query.
static cl_ulong claimed(cl_device_info query) {
  cl_ulong value = 0;
  clGetDeviceInfo_by_rule(the_device(), query, sizeof value, &value, NULL);
  return value;
}

static int lists(cl_device_info query, const char *word) {
  return has_word(rule_for(query)->argument, word);
}

// Such as 120 for OpenCL 1.2.
static int version;

// Before OpenCL 3.0, what that version made optional follows from the version.
static int has_optional(cl_device_info query) { return version < 300 ? version >= 200 : claimed(query) != 0; }

// ---- Refusals

#define REFUSE_IF(condition, error) do { if (condition) return error; } while (0)
#define CREATE_NOTHING_IF(condition, error) do { \
    if (condition) return status ? *status = error : 0, NULL; \
  } while (0)

// An older driver has no entry for the call, so the loader would jump to nowhere.
static void too_new(void) {
  fputs("stand-in: this call belongs to a later version of OpenCL\n", stderr);
  abort();
}

static cl_device_type real_type(cl_device_type type) {
  if (type == CL_DEVICE_TYPE_GPU) return CL_DEVICE_TYPE_CPU;
  return type == CL_DEVICE_TYPE_CPU ? CL_DEVICE_TYPE_GPU : type;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids,
                          cl_uint *found) {
  return real.clGetDeviceIDs(platform, real_type(type), room, ids, found);
}

static cl_context create_context(const cl_context_properties *properties, cl_device_type type,
                                 void (*notify)(const char *, const void *, size_t, void *), void *data,
                                 cl_int *status) {
  return real.clCreateContextFromType(properties, real_type(type), notify, data, status);
}

// None of the devices can be partitioned.
static cl_int partition(cl_device_id device, const cl_device_partition_property *properties, cl_uint room,
                        cl_device_id *ids, cl_uint *found) {
  return device ? CL_INVALID_VALUE : CL_INVALID_DEVICE;
}

// The real driver's three functions that allocate unified shared memory.
static clHostMemAllocINTEL_fn real_host_usm;
static clDeviceMemAllocINTEL_fn real_device_usm, real_shared_usm;

#define ALLOCATION const cl_mem_properties_intel *properties, size_t size, cl_uint alignment, cl_int *status
#define ALLOCATE(call, ...) \
  CREATE_NOTHING_IF(size > claimed(CL_DEVICE_MAX_MEM_ALLOC_SIZE), CL_INVALID_BUFFER_SIZE); \
  return call(__VA_ARGS__, properties, size, alignment, status)

static void *host_usm(cl_context context, ALLOCATION) { ALLOCATE(real_host_usm, context); }
static void *device_usm(cl_context context, cl_device_id on, ALLOCATION) { ALLOCATE(real_device_usm, context, on); }
static void *shared_usm(cl_context context, cl_device_id on, ALLOCATION) { ALLOCATE(real_shared_usm, context, on); }

static void *find_function(cl_platform_id platform, const char *name) {
  static const char *const extensions[][2] = {
    {"INTEL", "cl_intel_unified_shared_memory"},
    {"Command", "cl_khr_command_buffer"},
    {"DevicePointer", "cl_ext_buffer_device_address"},
    {"Suggested", "cl_khr_suggested_local_work_size"},
  };
  for (size_t n = 0; n < LENGTH(extensions); n++)
    REFUSE_IF(strstr(name, extensions[n][0]) && !lists(CL_DEVICE_EXTENSIONS, extensions[n][1]), NULL);
  void *found = real.clGetExtensionFunctionAddressForPlatform(platform, name);
  if (!strcmp(name, "clHostMemAllocINTEL")) return real_host_usm = found, host_usm;
  if (!strcmp(name, "clDeviceMemAllocINTEL")) return real_device_usm = found, device_usm;
  if (!strcmp(name, "clSharedMemAllocINTEL")) return real_shared_usm = found, shared_usm;
  return found;
}

static int lacks_order(cl_command_queue_properties flags) {
  return flags & ~claimed(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                     cl_int *status) {
  cl_command_queue queue = real.clCreateCommandQueue(context, device, flags, status);
  CREATE_NOTHING_IF(queue && lacks_order(flags), (real.clReleaseCommandQueue(queue), CL_INVALID_QUEUE_PROPERTIES));
  return queue;
}

static cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                                     const cl_queue_properties *properties, cl_int *status) {
  cl_command_queue queue = real.clCreateCommandQueueWithProperties(context, device, properties, status);
  for (const cl_queue_properties *at = properties; queue && at && *at; at += 2)
    CREATE_NOTHING_IF(*at == CL_QUEUE_PROPERTIES && lacks_order(at[1]),
                      (real.clReleaseCommandQueue(queue), CL_INVALID_QUEUE_PROPERTIES));
  return queue;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status) {
  CREATE_NOTHING_IF(size > claimed(CL_DEVICE_MAX_MEM_ALLOC_SIZE), CL_INVALID_BUFFER_SIZE);
  return real.clCreateBuffer(context, flags, size, host, status);
}

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *region,
                                cl_int *status) {
  cl_mem part = real.clCreateSubBuffer(parent, flags, type, region, status);
  CREATE_NOTHING_IF(part && ((cl_buffer_region *)region)->origin % (claimed(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8),
                    (real.clReleaseMemObject(part), CL_MISALIGNED_SUB_BUFFER_OFFSET));
  return part;
}

static int is_too_large(const cl_image_desc *shape) {
  size_t width = shape->image_width, height = shape->image_height;
  int too_wide = width > claimed(CL_DEVICE_IMAGE2D_MAX_WIDTH), too_high = height > claimed(CL_DEVICE_IMAGE2D_MAX_HEIGHT);
  int too_many = shape->image_array_size > claimed(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
  switch (shape->image_type) {
    case CL_MEM_OBJECT_IMAGE1D: return too_wide;
    case CL_MEM_OBJECT_IMAGE1D_BUFFER: return width > claimed(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE);
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return too_wide || too_many;
    case CL_MEM_OBJECT_IMAGE2D: return too_wide || too_high;
    case CL_MEM_OBJECT_IMAGE2D_ARRAY: return too_wide || too_high || too_many;
    // No device has lower limits for 3D images than the drivers beneath.
    default: return 0;
  }
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host, cl_int *status) {
  CREATE_NOTHING_IF(shape && is_too_large(shape), CL_INVALID_IMAGE_SIZE);
  CREATE_NOTHING_IF(shape && shape->image_type == CL_MEM_OBJECT_IMAGE2D && shape->buffer &&
                    !lists(CL_DEVICE_EXTENSIONS, "cl_khr_image2d_from_buffer"), CL_INVALID_OPERATION);
  return real.clCreateImage(context, flags, format, shape, host, status);
}

static void *allocate_shared(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  cl_ulong needed = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER |
    (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : 0) |
    (flags & CL_MEM_SVM_ATOMICS ? CL_DEVICE_SVM_ATOMICS : 0);
  REFUSE_IF(needed & ~claimed(CL_DEVICE_SVM_CAPABILITIES) || size > claimed(CL_DEVICE_MAX_MEM_ALLOC_SIZE), NULL);
  return real.clSVMAlloc(context, flags, size, alignment);
}

static cl_int get_sub_group_info(cl_kernel kernel, cl_device_id device, cl_uint query, size_t input_size,
                                 const void *input, ANSWER) {
  REFUSE_IF(!claimed(CL_DEVICE_MAX_NUM_SUB_GROUPS), CL_INVALID_OPERATION);
  cl_int status = real.clGetKernelSubGroupInfo(kernel, device, query, input_size, input, room, out, size);
  // A size of 0 says that no work-group has that many sub-groups.
  if (!status && out && query == CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT &&
      *(size_t *)out > claimed(CL_DEVICE_MAX_WORK_GROUP_SIZE)) memset(out, 0, room);
  return status;
}

// None of the devices runs native kernels.
static cl_int refuse_operation(void) { return CL_INVALID_OPERATION; }

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *global, const size_t *local, WAITS) {
  if (global && local && dimensions <= 3) {
    size_t sides[3], items = 1;
    clGetDeviceInfo_by_rule(the_device(), CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL);
    for (cl_uint n = 0; n < dimensions; n++) {
      REFUSE_IF(local[n] > sides[n], CL_INVALID_WORK_ITEM_SIZE);
      REFUSE_IF(local[n] && global[n] % local[n] && !has_optional(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT),
                CL_INVALID_WORK_GROUP_SIZE);
      items *= local[n];
    }
    REFUSE_IF(items > claimed(CL_DEVICE_MAX_WORK_GROUP_SIZE), CL_INVALID_WORK_GROUP_SIZE);
  }
  for (cl_uint n = 0; dimensions <= 3 && n < dimensions; n++)
    REFUSE_IF(version < 210 && (!global || global[n] == 0), CL_INVALID_GLOBAL_WORK_SIZE);
  cl_ulong bytes = 0;
  real.clGetKernelWorkGroupInfo(kernel, the_device(), CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL);
  REFUSE_IF(bytes > claimed(CL_DEVICE_LOCAL_MEM_SIZE), CL_OUT_OF_RESOURCES);
  return real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, waits, event);
}

// ---- OpenCL C

static regex_t undeclared, undefined;

// Writes what gives a name the meaning that it has on the stand-in. A lacking built-in is renamed, so a
// program can still declare the name for itself.
static void redefine(FILE *text, const char *name) {
  if (!regexec(&undeclared, name, 0, NULL, 0)) fprintf(text, "#undef %s\n#define %s lacking_%s\n", name, name, name);
  if (!strcmp(name, "__OPENCL_VERSION__")) fprintf(text, "#undef %s\n#define %s %d\n", name, name, version);
  if (!strcmp(name, "__EMBEDDED_PROFILE__") && lists(CL_DEVICE_PROFILE, "EMBEDDED_PROFILE"))
    fprintf(text, "#define %s 1\n", name);
  if (!regexec(&undefined, name, 0, NULL, 0)) fprintf(text, "#undef %s\n", name);
}

// Only the names that a source has are redefined. So most sources stay as they are, and the driver's
// cache serves every stand-in.
static cl_program create_from_source(cl_context context, cl_uint count, const char **parts, const size_t *lengths,
                                     cl_int *status) {
  if (count != 1 || !parts || !*parts) return real.clCreateProgramWithSource(context, count, parts, lengths, status);
  const char *source = *parts, *end = source + (lengths && *lengths ? *lengths : strlen(source));
  char *changed;
  size_t length;
  FILE *text = open_memstream(&changed, &length);
  for (const char *at = source; at < end; at++) {
    char name[64];
    size_t letters = 0;
    for (; at < end && (isalnum((unsigned char)*at) || *at == '_'); at++)
      if (letters < sizeof name - 1) name[letters++] = *at;
    name[letters] = 0;
    if (letters > 3) redefine(text, name);
  }
  if (ftell(text)) fputs("#line 1\n", text);
  fwrite(source, 1, end - source, text);
  fclose(text);
  cl_program program = real.clCreateProgramWithSource(context, 1, (const char **)&changed, &length, status);
  free(changed);
  return program;
}

static int lacks_language(const char *options) {
  char language[8];
  const char *option = strstr(options ?: "", "-cl-std=CL");
  return option && sscanf(option, "-cl-std=CL%7s", language) == 1 &&
    !has_word(getenv("CLBENCH_STAND_IN_LANGUAGES"), language);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    void (*notify)(cl_program, void *), void *data) {
  REFUSE_IF(lacks_language(options), CL_INVALID_BUILD_OPTIONS);
  return real.clBuildProgram(program, count, devices, options, notify, data);
}

static cl_int compile(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      cl_uint header_count, const cl_program *headers, const char **names,
                      void (*notify)(cl_program, void *), void *data) {
  REFUSE_IF(lacks_language(options), CL_INVALID_COMPILER_OPTIONS);
  return real.clCompileProgram(program, count, devices, options, header_count, headers, names, notify, data);
}

// ---- SPIR-V

enum { MAGIC = 0x07230203, HEADER_WORDS = 5 };
enum { CAPABILITY = 17, CONSTANT = 43, CONTROL_BARRIER = 224, MEMORY_BARRIER = 225, ATOMIC_LOAD = 227,
       ATOMIC_STORE = 228, ATOMIC_XOR = 242, GROUP_ALL = 261, GROUP_S_MAX = 271 };
enum { FLOAT16 = 9, FLOAT64 = 10, INT64_ATOMICS = 12, IMAGE_BASIC = 13, GROUPS = 18, GENERIC_POINTER = 38 };
enum { CROSS_DEVICE, DEVICE, WORKGROUP };
enum { ACQUIRE_OR_RELEASE = 0xe, SEQUENTIALLY_CONSISTENT = 0x10 };

static int has_capability(cl_uint capability) {
  switch (capability) {
    case FLOAT16: return lists(CL_DEVICE_EXTENSIONS, "cl_khr_fp16");
    case FLOAT64: return lists(CL_DEVICE_EXTENSIONS, "cl_khr_fp64");
    case INT64_ATOMICS: return lists(CL_DEVICE_EXTENSIONS, "cl_khr_int64_base_atomics");
    case IMAGE_BASIC: return claimed(CL_DEVICE_IMAGE_SUPPORT);
    case GROUPS:
      return claimed(CL_DEVICE_MAX_NUM_SUB_GROUPS) || has_optional(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT);
    case GENERIC_POINTER: return has_optional(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT);
    default: return 1;
  }
}

static int has_ordering(cl_device_info query, cl_uint scope, cl_uint semantics) {
  cl_ulong needed = (scope == CROSS_DEVICE ? CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES : 0) |
    (scope == DEVICE ? CL_DEVICE_ATOMIC_SCOPE_DEVICE : 0) |
    (semantics & ACQUIRE_OR_RELEASE ? CL_DEVICE_ATOMIC_ORDER_ACQ_REL : 0) |
    (semantics & SEQUENTIALLY_CONSISTENT ? CL_DEVICE_ATOMIC_ORDER_SEQ_CST : 0);
  return version < 300 || !(needed & ~claimed(query));
}

// The validation rules of OpenCL's environment that depend on the device. `values` has each constant by its id.
static int is_allowed(const cl_uint *words, cl_uint *values) {
  cl_uint opcode = *words & 0xffff;
#define ORDERING(kind, at) has_ordering(CL_DEVICE_ATOMIC_##kind##_CAPABILITIES, values[words[at]], values[words[at + 1]])
  switch (opcode) {
    case CAPABILITY: return has_capability(words[1]);
    case CONSTANT: return values[words[2]] = words[3], 1;
    case CONTROL_BARRIER: return ORDERING(FENCE, 2);
    case MEMORY_BARRIER: return ORDERING(FENCE, 1);
    case ATOMIC_STORE: return ORDERING(MEMORY, 2);
    case ATOMIC_LOAD:
    case ATOMIC_STORE + 1 ... ATOMIC_XOR: return ORDERING(MEMORY, 4);
    case GROUP_ALL ... GROUP_S_MAX:
      return values[words[3]] == WORKGROUP ? has_optional(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT)
                                           : claimed(CL_DEVICE_MAX_NUM_SUB_GROUPS);
    default: return 1;
  }
}

static cl_program create_from_module(cl_context context, const void *module, size_t size, cl_int *status) {
  const cl_uint *words = module;
  CREATE_NOTHING_IF(!*rule_for(CL_DEVICE_IL_VERSION)->argument, CL_INVALID_OPERATION);
  if (!words || size < 4 * HEADER_WORDS || *words != MAGIC) return real.clCreateProgramWithIL(context, module, size, status);
  // Intel's GPUs list only their newest version, and take the earlier ones too.
  int newest_minor = atoi(strrchr(rule_for(CL_DEVICE_IL_VERSION)->argument, '.') + 1);
  CREATE_NOTHING_IF((words[1] >> 8 & 0xff) > newest_minor, CL_INVALID_VALUE);
  cl_uint *values = calloc(words[3], sizeof *values);
  size_t at = HEADER_WORDS;
  while (at < size / 4 && words[at] >> 16 && is_allowed(words + at, values)) at += words[at] >> 16;
  free(values);
  if (at < size / 4) fprintf(stderr, "stand-in: the device lacks what SPIR-V's opcode %u asks for\n", words[at] & 0xffff);
  CREATE_NOTHING_IF(at < size / 4, CL_INVALID_VALUE);
  return real.clCreateProgramWithIL(context, module, size, status);
}

// ---- Setting up

static void read_settings(void) {
  char *rest = strdup(getenv("CLBENCH_STAND_IN_ANSWERS"));
  for (char *line; rule_count < LENGTH(rules) && (line = strsep(&rest, "\n"));) {
    Rule *rule = rules + rule_count++;
    rule->query = atoi(strsep(&line, " "));
    rule->action = strsep(&line, " ");
    rule->argument = line ?: "";
  }
  int major, minor;
  if (sscanf(rule_for(CL_DEVICE_VERSION)->argument, "OpenCL %d.%d", &major, &minor) != 2 ||
      regcomp(&undeclared, getenv("CLBENCH_STAND_IN_UNDECLARED"), REG_EXTENDED | REG_NOSUB) ||
      regcomp(&undefined, getenv("CLBENCH_STAND_IN_UNDEFINED"), REG_EXTENDED | REG_NOSUB)) abort();
  version = 100 * major + 10 * minor;
}

cl_int clGetLayerInfo(cl_layer_info query, ANSWER) {
  REFUSE_IF(query != CL_LAYER_API_VERSION, CL_INVALID_VALUE);
  return give(&(cl_layer_api_version){CL_LAYER_API_VERSION_100}, sizeof(cl_layer_api_version), room, out, size);
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *own_entries, const cl_icd_dispatch **own) {
  *own_entries = sizeof layer / sizeof(void *);
  REFUSE_IF(entries < *own_entries, CL_INVALID_VALUE);
  real = layer = *target;
  *own = &layer;
  // clbench starts Oclgrind as a witness, which must stay as it is.
  if (dlopen("liboclgrind-rt-icd.so", RTLD_LAZY | RTLD_NOLOAD)) return CL_SUCCESS;
  read_settings();
#define BY_RULE(name) layer.name = name##_by_rule
  BY_RULE(clGetPlatformInfo), BY_RULE(clGetDeviceInfo), BY_RULE(clGetCommandQueueInfo), BY_RULE(clGetMemObjectInfo);
  BY_RULE(clGetSamplerInfo), BY_RULE(clGetProgramInfo), BY_RULE(clGetEventProfilingInfo);
  BY_RULE(clGetProgramBuildInfo), BY_RULE(clGetKernelWorkGroupInfo);
  layer.clGetDeviceIDs = get_devices;
  layer.clCreateContextFromType = create_context;
  layer.clCreateSubDevices = partition;
  layer.clGetExtensionFunctionAddressForPlatform = find_function;
  layer.clCreateCommandQueue = create_queue;
  layer.clCreateCommandQueueWithProperties = create_queue_with_properties;
  layer.clCreateBuffer = create_buffer;
  layer.clCreateSubBuffer = create_sub_buffer;
  layer.clCreateImage = create_image;
  layer.clSVMAlloc = allocate_shared;
  layer.clGetKernelSubGroupInfo = get_sub_group_info;
  layer.clEnqueueNativeKernel = (void *)refuse_operation;
  layer.clEnqueueNDRangeKernel = launch;
  layer.clCreateProgramWithSource = create_from_source;
  layer.clCreateProgramWithIL = create_from_module;
  layer.clBuildProgram = build;
  layer.clCompileProgram = compile;

  // The table has the calls in the order of their versions. Each of these is the first of its version.
  void **first_lacking = version < 200 ? (void **)&layer.clCreateCommandQueueWithProperties
    : version < 210 ? (void **)&layer.clCloneKernel
    : version < 220 ? (void **)&layer.clSetProgramReleaseCallback
    : version < 300 ? (void **)&layer.clCreateBufferWithProperties : (void **)(&layer + 1);
  for (void **call = first_lacking; call < (void **)(&layer + 1); call++) *call = too_new;
  return CL_SUCCESS;
}
