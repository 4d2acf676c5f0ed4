#ifndef VIPER_BRIDGE
#define VIPER_BRIDGE
/* Text that the caller owns, and passes to free. It ends in a NUL, which len does not count. For None, data is NULL. */
typedef struct {
    char *data;
    size_t len;
} viper_text;

/* An exception. One that a call has filled in goes to viper_error_free. */
typedef struct {
    viper_text type, message;
    int error_number; /* the errno of an OSError, and otherwise 0 */
} viper_error;

static inline void viper_error_free(viper_error *error) {
    __builtin_free(error->type.data);
    __builtin_free(error->message.data);
    __builtin_memset(error, 0, sizeof *error);
}

/* The rest is for the wrappers. The library's module _bridge describes the frame. */
enum { VIPER_BY_ADDRESS = 2, VIPER_BY_TEXT = 4 };
enum { VIPER_GIVES_BYTES, VIPER_GIVES_TEXT, VIPER_GIVES_OPTIONAL_TEXT, VIPER_GIVES_OBJECT, VIPER_GIVES_OPTIONAL_OBJECT };

typedef struct {
    uint8_t form;
    const void *address;
    size_t length;
} viper_slot;

typedef struct {
    uint8_t room[64];
    uint64_t reply;
    int64_t length;
    uint64_t release, call;
    uint8_t state, wishes;
} viper_frame;

static inline viper_slot viper_by_address(const void *address) {
    viper_slot slot = {VIPER_BY_ADDRESS, address, 0};
    return slot;
}

static inline viper_slot viper_by_text(const char *data, size_t length) {
    viper_slot slot = {VIPER_BY_TEXT, data, length};
    return slot;
}

static inline viper_slot viper_by_c_text(const char *text, bool may_be_none) {
    if (!text) return may_be_none ? viper_by_address(NULL) : viper_by_text("", 0);
    return viper_by_text(text, __builtin_strlen(text));
}

/* Copies text out of a reply, and returns what follows it. */
static inline const uint8_t *viper_read_text(const uint8_t *reply, viper_text *text) {
    int64_t length;
    __builtin_memcpy(&length, reply, sizeof length);
    reply += sizeof length;
    text->data = NULL;
    text->len = length < 0 ? 0 : (size_t)length;
    if (length < 0) return reply;
    text->data = (char *)__builtin_malloc(text->len + 1);
    if (!text->data) __builtin_abort();
    __builtin_memcpy(text->data, reply, text->len);
    text->data[text->len] = 0;
    return reply + text->len;
}

static inline void viper_read_error(const uint8_t *reply, viper_error *error) {
    int64_t number;
    __builtin_memcpy(&number, reply + 8, sizeof number);
    error->error_number = (int)number;
    viper_read_text(viper_read_text(reply + 16, &error->type), &error->message);
}

static inline void viper_read_result(const uint8_t *reply, int gives, void *result, size_t size, bool *is_new) {
    if (gives == VIPER_GIVES_OPTIONAL_TEXT || gives == VIPER_GIVES_OPTIONAL_OBJECT) {
        __builtin_memset(result, 0, size);
        if (is_new) *is_new = false;
        if (!*reply++) return;
    }
    if (gives == VIPER_GIVES_BYTES) {
        __builtin_memcpy(result, reply, size);
    } else if (gives == VIPER_GIVES_TEXT || gives == VIPER_GIVES_OPTIONAL_TEXT) {
        viper_read_text(reply, (viper_text *)result);
    } else {
        uint64_t address;
        __builtin_memcpy(&address, reply, sizeof address);
        void *object = (void *)(uintptr_t)address;
        __builtin_memcpy(result, &object, sizeof object);
        if (is_new) *is_new = object && reply[sizeof address];
    }
}

static inline bool viper_cross(bool (*bridge)(void *), const viper_slot *slots, size_t count, uint8_t wishes, int gives,
                               void *result, size_t size, bool *is_new, viper_error *error) {
    viper_frame *frame = (viper_frame *)__builtin_alloca(sizeof *frame + 17 * count);
    __builtin_memset(frame, 0, sizeof *frame);
    frame->wishes = wishes;
    uint8_t *next = (uint8_t *)frame + offsetof(viper_frame, wishes) + 1;
    for (size_t i = 0; i < count; i++, next += 17) {
        uint64_t words[] = {(uintptr_t)slots[i].address, slots[i].length};
        *next = slots[i].form;
        __builtin_memcpy(next + 1, words, sizeof words);
    }
    bool succeeded = bridge(frame);
    uint8_t *reply = (uint8_t *)(uintptr_t)frame->reply;
    if (succeeded && result) viper_read_result(reply, gives, result, size, is_new);
    if (!succeeded && error) viper_read_error(reply, error);
    if (frame->release) ((void (*)(void *))(uintptr_t)frame->release)(reply);
    return succeeded;
}
#endif
