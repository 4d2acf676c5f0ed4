extern int table[];

#define PASTED(suffix) get_##suffix
#define SIZE(tag) sizeof(struct tag)
