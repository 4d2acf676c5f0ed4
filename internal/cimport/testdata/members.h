struct event {
    union { struct { int key, code; } keyboard; } detail;
    struct { int newer; };
};

#define key detail.keyboard.key
#define KEYBOARD detail.keyboard
#define typed KEYBOARD.code
#define older newer
#define foreign other.field
#define sum newer + newer
