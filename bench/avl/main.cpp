// Insert into, search and remove from a balanced tree of shared nodes.
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <memory>

static uint64_t seed = 42;
static uint64_t rnd() {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return seed >> 33;
}

struct Node;
using Ref = std::shared_ptr<Node>;

struct Node {
    uint64_t key;
    int height = 1;
    Ref left, right;
    explicit Node(uint64_t key) : key(key) {}
};

static int height(const Ref& node) { return node ? node->height : 0; }

static void update(const Ref& node) { node->height = 1 + std::max(height(node->left), height(node->right)); }

static Ref rotate_right(const Ref& node) {
    Ref top = node->left;
    node->left = top->right;
    top->right = node;
    update(node);
    update(top);
    return top;
}

static Ref rotate_left(const Ref& node) {
    Ref top = node->right;
    node->right = top->left;
    top->left = node;
    update(node);
    update(top);
    return top;
}

static Ref balance(const Ref& node) {
    update(node);
    const int tilt = height(node->left) - height(node->right);
    if (tilt > 1) {
        if (height(node->left->left) < height(node->left->right)) node->left = rotate_left(node->left);
        return rotate_right(node);
    }
    if (tilt < -1) {
        if (height(node->right->right) < height(node->right->left)) node->right = rotate_right(node->right);
        return rotate_left(node);
    }
    return node;
}

static Ref insert(const Ref& node, uint64_t key) {
    if (!node) return std::make_shared<Node>(key);
    if (key < node->key) {
        node->left = insert(node->left, key);
    } else if (key > node->key) {
        node->right = insert(node->right, key);
    }
    return balance(node);
}

static Ref remove(const Ref& node, uint64_t key) {
    if (!node) return nullptr;
    if (key < node->key) {
        node->left = remove(node->left, key);
    } else if (key > node->key) {
        node->right = remove(node->right, key);
    } else if (!node->left) {
        return node->right;
    } else if (!node->right) {
        return node->left;
    } else {
        Ref least = node->right;
        while (least->left) least = least->left;
        node->key = least->key;
        node->right = remove(node->right, node->key);
    }
    return balance(node);
}

static bool contains(const Ref& root, uint64_t key) {
    Ref node = root;
    while (node && node->key != key) node = key < node->key ? node->left : node->right;
    return node != nullptr;
}

int main(int argc, char** argv) {
    if (argc != 2) return 2;
    const long n = std::atol(argv[1]);
    Ref root;
    uint64_t found = 0;
    for (long i = 0; i < n; i++) {
        root = insert(root, rnd() % 65536);
        root = remove(root, rnd() % 65536);
        if (contains(root, rnd() % 65536)) found++;
    }
    std::printf("avl %" PRIu64 " %d\n", found, height(root));
}
