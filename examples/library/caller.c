#include <stdio.h>
#include <stdlib.h>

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

    double values[] = {1, 2};
    scale((slice_double){values, 2}, 3);
    printf("scaled %g, %g\n", values[0], values[1]);

    Polygon *plot;
    viper_text text;
    viper_error error;
    if (!Polygon_new((slice_const_Point){corners, 3}, "field", &plot, NULL)) return 1;
    if (!Polygon_describe(plot, 2, &text, NULL)) return 1;
    puts(text.data);
    free(text.data);
    Polygon_drop(plot, NULL);
    if (!Polygon_new((slice_const_Point){corners, 2}, "line", &plot, &error)) {
        printf("%s: %s\n", error.type.data, error.message.data);
        viper_error_free(&error);
    }
}
