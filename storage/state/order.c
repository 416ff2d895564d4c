#include "storage/state/order.h"

#include "base/check.h"

enum {
    /* These make a leaf 640 bytes, which is one of the allocator's sizes. */
    FANOUT = 36,
    PREFIX_MAX_BYTES = 62,

    SPARSE_COUNT = FANOUT / 4,
    ROOMY_COUNT = FANOUT * 3 / 4,
    NEARLY_FULL_COUNT = FANOUT * 7 / 8,
    HEAD_BYTES = sizeof(uint64_t),
};

struct OrderNode {
    uint8_t count;
    uint8_t prefix_length;
    char prefix[PREFIX_MAX_BYTES]; /* Every one of its keys starts so. */
    uint64_t heads[FANOUT];        /* What follows in each key. */
    StoreEntry *entries[FANOUT];   /* Above the leaves, the least under each child. */
    OrderNode *children[];
};

static size_t node_bytes(size_t level)
{
    return sizeof(OrderNode) + (level > 0 ? FANOUT * sizeof(OrderNode *) : 0);
}

static OrderNode *node_new(Order *order, size_t level)
{
    OrderNode *node = memory_resize(NULL, node_bytes(level), 1);
    node->count = 0;
    node->prefix_length = 0;
    order->bytes += node_bytes(level);
    return node;
}

static void node_free(Order *order, OrderNode *node, size_t level)
{
    order->bytes -= node_bytes(level);
    free(node);
}

static size_t shared_length(Bytes a, Bytes b)
{
    size_t length = 0;
    while (length < a.length && length < b.length && a.data[length] == b.data[length])
        length++;
    return length;
}

static Bytes node_prefix(const OrderNode *node)
{
    return (Bytes){node->prefix, node->prefix_length};
}

/* Searching */

/* Less than, equal to or more than 0, as the key is before, among or after those with the prefix.
 */
static int compare_with_prefix(const OrderNode *node, Bytes key)
{
    if (key.length > node->prefix_length)
        key.length = node->prefix_length;
    return bytes_compare(key, node_prefix(node));
}

/* A binary search with no branch to mispredict. */
static size_t count_lesser_heads(const OrderNode *node, uint64_t head)
{
    size_t low = 0;
    for (size_t count = node->count; count > 1; count -= count / 2)
        low += node->heads[low + count / 2 - 1] < head ? count / 2 : 0;
    return low + (node->count > 0 && node->heads[low] < head);
}

/* How many of the node's keys are less than `key`, or with a `margin` of 1 no greater. */
static size_t count_before(const OrderNode *node, Bytes key, int margin)
{
    int side = compare_with_prefix(node, key);
    if (side != 0)
        return side < 0 ? 0 : node->count;
    uint64_t head = key_head(key, node->prefix_length);
    size_t low = count_lesser_heads(node, head);
    size_t high = low;
    while (high < node->count && node->heads[high] == head)
        high++;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (bytes_compare(entry_key(node->entries[middle]), key) < margin)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Fills the path, but for the index in the leaf, and returns that leaf. */
static OrderNode *descend(const Order *order, Bytes key, OrderStep *path)
{
    OrderNode *node = order->root;
    for (size_t level = order->level_count - 1; level > 0; level--) {
        size_t count = count_before(node, key, 1);
        path[level] = (OrderStep){node, count > 0 ? count - 1 : 0};
        node = node->children[path[level].index];
        for (size_t offset = 0; offset < sizeof *node; offset += CACHE_LINE_BYTES)
            memory_prefetch((const char *)node + offset);
    }
    path[0].node = node;
    return node;
}

/* Goes on to the next leaf if the cursor is past the end of its own. */
static void settle(OrderCursor *cursor)
{
    OrderStep *path = cursor->path;
    size_t level = 0;
    while (path[level].index == path[level].node->count) {
        if (++level == cursor->level_count) {
            cursor->entry = NULL;
            return;
        }
        path[level].index++;
    }
    for (; level > 0; level--)
        path[level - 1] = (OrderStep){path[level].node->children[path[level].index], 0};
    cursor->entry = path[0].node->entries[path[0].index];
}

void order_seek(const Order *order, Bytes key, OrderCursor *cursor)
{
    cursor->entry = NULL;
    cursor->level_count = order->level_count;
    if (order->root == NULL)
        return;
    cursor->path[0].index = count_before(descend(order, key, cursor->path), key, 0);
    settle(cursor);
}

void order_next(OrderCursor *cursor)
{
    cursor->path[0].index++;
    settle(cursor);
}

/* Changing one node */

static void shorten_prefix(OrderNode *node, size_t length)
{
    size_t dropped = node->prefix_length - length;
    uint64_t front = key_head(node_prefix(node), length);
    for (size_t i = 0; i < node->count; i++)
        node->heads[i] = front | (dropped < HEAD_BYTES ? node->heads[i] >> 8 * dropped : 0);
    node->prefix_length = (uint8_t)length;
}

/* Looks at every entry, so only if the heads have come to tell little apart. */
static void lengthen_prefix(OrderNode *node)
{
    if ((node->heads[0] ^ node->heads[node->count - 1]) >> 8 * (HEAD_BYTES - 2) != 0)
        return;
    for (size_t i = 0; i < node->count; i++)
        memory_prefetch(node->entries[i]->key);
    Bytes first = entry_key(node->entries[0]);
    size_t length = shared_length(first, entry_key(node->entries[node->count - 1]));
    node->prefix_length = (uint8_t)(length < PREFIX_MAX_BYTES ? length : PREFIX_MAX_BYTES);
    memcpy(node->prefix, first.data, node->prefix_length);
    for (size_t i = 0; i < node->count; i++)
        node->heads[i] = key_head(entry_key(node->entries[i]), node->prefix_length);
}

static uint64_t make_room_for_key(OrderNode *node, Bytes key)
{
    if (compare_with_prefix(node, key) != 0)
        shorten_prefix(node, shared_length(node_prefix(node), key));
    return key_head(key, node->prefix_length);
}

static void move_items(OrderNode *to, size_t to_index, const OrderNode *from, size_t from_index,
                       size_t count, size_t level)
{
    memmove(to->heads + to_index, from->heads + from_index, count * sizeof(uint64_t));
    memmove((void *)(to->entries + to_index), (const void *)(from->entries + from_index),
            count * sizeof(StoreEntry *));
    if (level > 0)
        memmove((void *)(to->children + to_index), (const void *)(from->children + from_index),
                count * sizeof(OrderNode *));
}

/* `child` is NULL in a leaf. */
static void add_item(OrderNode *node, size_t index, StoreEntry *entry, OrderNode *child)
{
    uint64_t head = make_room_for_key(node, entry_key(entry));
    move_items(node, index + 1, node, index, node->count++ - index, child != NULL);
    node->heads[index] = head;
    node->entries[index] = entry;
    if (child != NULL)
        node->children[index] = child;
}

/* Changing the tree */

/* The node at `level` has a new least entry, and so may those above it. */
static void pass_up_least(const Order *order, const OrderStep *path, size_t level,
                          StoreEntry *least)
{
    while (++level < order->level_count) {
        OrderStep step = path[level];
        step.node->heads[step.index] = make_room_for_key(step.node, entry_key(least));
        step.node->entries[step.index] = least;
        if (step.index > 0)
            return;
    }
}

/* Returns the new right half. Keys that come in order leave nodes nearly full behind them. */
static OrderNode *split(Order *order, OrderNode *node, size_t level, bool is_appending)
{
    OrderNode *right = node_new(order, level);
    size_t kept = is_appending ? NEARLY_FULL_COUNT : FANOUT / 2;
    right->count = (uint8_t)(FANOUT - kept);
    right->prefix_length = node->prefix_length;
    memcpy(right->prefix, node->prefix, node->prefix_length);
    move_items(right, 0, node, kept, right->count, level);
    node->count = (uint8_t)kept;
    lengthen_prefix(node);
    lengthen_prefix(right);
    return right;
}

static void add_root(Order *order)
{
    CHECK(order->level_count < ORDER_MOST_LEVELS);
    OrderNode *root = node_new(order, order->level_count++);
    if (order->root != NULL)
        add_item(root, 0, order->root->entries[0], order->root);
    order->root = root;
}

void order_insert(Order *order, StoreEntry *entry)
{
    if (order->root == NULL)
        add_root(order);
    OrderStep path[ORDER_MOST_LEVELS];
    OrderNode *node = descend(order, entry_key(entry), path);
    size_t index = count_before(node, entry_key(entry), 0);
    if (index == 0)
        pass_up_least(order, path, 0, entry);

    OrderNode *child = NULL;
    for (size_t level = 0; node->count == FANOUT; level++) {
        OrderNode *right = split(order, node, level, index == FANOUT);
        if (index > node->count)
            add_item(right, index - node->count, entry, child);
        else
            add_item(node, index, entry, child);
        if (level + 1 == order->level_count) {
            add_root(order);
            path[level + 1] = (OrderStep){order->root, 0};
        }
        child = right;
        entry = right->entries[0];
        node = path[level + 1].node;
        index = path[level + 1].index + 1;
    }
    add_item(node, index, entry, child);
}

/* Lets a sparse node and a neighbour become one, if they fit with room to spare. `above` then names
 * the child that has gone. */
static bool merge_with_neighbour(Order *order, OrderStep *above, size_t level)
{
    OrderNode *parent = above->node;
    size_t index = above->index > 0 ? above->index : 1;
    if (index == parent->count)
        return false;
    OrderNode *left = parent->children[index - 1];
    OrderNode *right = parent->children[index];
    if (left->count + right->count > ROOMY_COUNT)
        return false;
    for (size_t i = 0; i < right->count; i++)
        memory_prefetch(right->entries[i]->key);
    for (size_t i = 0; i < right->count; i++)
        add_item(left, left->count, right->entries[i], level > 0 ? right->children[i] : NULL);
    node_free(order, right, level);
    above->index = index;
    return true;
}

/* Returns whether the item that the path names on the next level must go too. */
static bool remove_item(Order *order, OrderStep *path, size_t level)
{
    OrderNode *node = path[level].node;
    size_t index = path[level].index;
    node->count--;
    move_items(node, index, node, index + 1, node->count - index, level);
    if (node == order->root)
        return false;
    if (node->count == 0) {
        node_free(order, node, level);
        return true;
    }
    if (index == 0)
        pass_up_least(order, path, level, node->entries[0]);
    return node->count <= SPARSE_COUNT && merge_with_neighbour(order, &path[level + 1], level);
}

void order_remove(Order *order, const StoreEntry *entry)
{
    OrderStep path[ORDER_MOST_LEVELS];
    const OrderNode *leaf = descend(order, entry_key(entry), path);
    for (path[0].index = 0; leaf->entries[path[0].index] != entry;)
        CHECK(++path[0].index < leaf->count);
    for (size_t level = 0; remove_item(order, path, level);)
        level++;

    while (order->level_count > 1 && order->root->count == 1) {
        OrderNode *root = order->root;
        order->root = root->children[0];
        node_free(order, root, --order->level_count);
    }
    if (order->root->count == 0)
        order_free(order);
}

static void free_subtree(OrderNode *node, size_t level)
{
    for (size_t i = 0; level > 0 && i < node->count; i++)
        free_subtree(node->children[i], level - 1);
    free(node);
}

void order_free(Order *order)
{
    if (order->root != NULL)
        free_subtree(order->root, order->level_count - 1);
    *order = (Order){0};
}
