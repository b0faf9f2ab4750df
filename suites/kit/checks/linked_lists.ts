/** The kernel `reverse`, which follows and rewrites pointers that the host has stored in memory. */
export const LISTS = `
  typedef struct node { global struct node *next; ulong value; } node;

  // Sums a list that the host has linked, and turns it round for the host to follow.
  kernel void reverse(global node *heads, global ulong *sums) {
    global node *head = heads + get_global_id(0), *previous = 0;
    ulong sum = 0;
    for (global node *at = head->next, *next; at; previous = at, at = next) {
      sum += at->value;
      next = at->next;
      at->next = previous;
    }
    head->next = previous;
    sums[get_global_id(0)] = sum;
  }`;
