int kept(void);
extern int other;
int level = 30;
int replaced(void) { return 10; }
int present(void) { return 5; }
int seen_from_c(void) { return kept() * 100 + other; }
__attribute__((weak)) int weak_in_c(void) { return 6; }
