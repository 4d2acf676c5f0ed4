#include <stdio.h>

#include "geometry.h"

int main(void) {
    Point corners[] = {{0, 0}, {3, 0}, {3, 4}};
    printf("%s of area %g\n", polygon_name(3), area((slice_Point){corners, 3}));

    Point middle = midpoint(corners[0], corners[2]);
    printf("midpoint %g, %g\n", middle.x, middle.y);

    Colour colour = {0};
    Colour_set_green(&colour, 50);
    colour = dimmed(colour);
    printf("green %d\n", Colour_get_green(&colour));

    Path *path = path_new();
    for (int i = 0; i < 3; i++) path_add(path, corners[i]);
    printf("length %g\n", path_length(path));
    path_free(path);
}
