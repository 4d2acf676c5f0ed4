#include "kit.h"
#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void same_text(viper_text text, const char *wanted) {
    assert(text.len == strlen(wanted) && strcmp(text.data, wanted) == 0);
    free(text.data);
}

static void test_functions(void) {
    viper_text text;
    viper_error error;
    assert(kit_try_greet("a reply that is too long for the frame", 2, ". ", &text, NULL));
    same_text(text, "hello a reply that is too long for the frame. hello a reply that is too long for the frame. ");
    assert(kit_try_shout(NULL, &text, NULL) && text.data == NULL);
    assert(kit_try_tail("end", &text, NULL));
    same_text(text, "end");

    int32_t number = 0;
    assert(kit_try_parse("12", &number, &error) && number == 12 && add(1, 2) == 3);
    assert(!kit_try_parse("", &number, &error) && number == 12);
    assert(strcmp(error.type.data, "Truncated") == 0 && strcmp(error.message.data, "nothing to read") == 0);
    viper_error_free(&error);
    assert(!kit_try_first_line("no such file", &text, &error) && error.error_number == ENOENT);
    viper_error_free(&error);
    assert(!kit_try_parse("x", &number, NULL));

    Point a = {0, 0}, b = {2, 4}, between;
    assert(kit_try_middle(a, b, &between, NULL) && between.y == 2);
    tuple_int_int parts;
    assert(kit_try_divide(7, 2, &parts, NULL) && parts.v1 == 1);
}

static void test_classes(void) {
    Cart *cart, *same;
    Wheel *spare;
    Node *node, *next;
    bool is_new;
    int32_t total;
    viper_text text;
    assert(Cart_new("mine", 3, &cart, NULL));
    assert(Cart_add(cart, 5, &same, &is_new, NULL) && same == cart && !is_new);
    assert(Cart_get_total(cart, &total, NULL) && total == 5);
    assert(Cart_set_name(cart, "yours", NULL) && Cart_label(cart, "> ", &text, NULL));
    same_text(text, "> yours");
    assert(Cart_spare(cart, &spare, &is_new, NULL) && is_new);
    assert(Wheel_drop(spare, NULL) && Cart_drop(cart, NULL) && count_alive() == 0);

    assert(Node_new(1, NULL, &next, NULL) && Node_new(2, next, &node, NULL) && Node_drop(next, NULL));
    assert(Node_get_next(node, &next, &is_new, NULL) && is_new && Node_get_value(next, &total, NULL) && total == 1);
    assert(Node_drop(node, NULL) && Node_drop(next, NULL));
}

int main(void) {
    test_functions();
    test_classes();
    puts("ok");
}
