/* Compiled for each release once with its frozen headers and once with the current ones. */
#include "tessera/plugin.h"

#define BYTES(member) sizeof(member) /* NOLINT(bugprone-sizeof-expression): some are pointers */
#define MEMBER(type, member) \
  note(context, #type "." #member, offsetof(type, member), BYTES(((type*)NULL)->member));
#define CONSTANT(name) note(context, #name, name, 0);
#define NAME(name) note(context, #name " is " name, 0, 0);

void LAYOUT(void (*note)(void*, const char*, uint64_t, uint64_t), void* context) {
#include MEMBERS
  CONSTANT(TESSERA_ABI_MAJOR)
  CONSTANT(tessera_hash_term(1, 2, 3))
}
