/* The values that ranks publish for each other. */
#ifndef TOOLS_LAUNCH_STORE_H
#define TOOLS_LAUNCH_STORE_H

/* Copies both texts, and replaces an earlier value. */
void store_put(const char *key, const char *value);

/* Returns NULL for an unknown key. */
const char *store_get(const char *key);

#endif
