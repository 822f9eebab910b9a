/* Patterns in which only * and ? are special. */
#define FNM_NOESCAPE 0
int fnmatch(const char *pattern, const char *text, int flags);
