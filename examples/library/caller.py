from array import array

import geometry
from geometry import Colour, Point

corners = [Point(0, 0), Point(3, 0), Point(3, 4)]
print(f"{geometry.polygon_name(3)} of area {geometry.area(corners):g}")

middle = geometry.midpoint(corners[0], corners[2])
print(f"midpoint {middle.x:g}, {middle.y:g}")

print("green", geometry.dimmed(Colour(green=50)).green)

path = geometry.path_new()
for corner in corners:
    geometry.path_add(path, corner)
print(f"length {geometry.path_length(path):g}")
geometry.path_free(path)

values = array("d", [1, 2])
geometry.scale(values, by=3)
print(f"scaled {values[0]:g}, {values[1]:g}")

plot = geometry.Polygon(corners, name="field")
assert len(plot.sides()) == 3
print(plot.describe(digits=2))
try:
    geometry.Polygon(corners[:2])
except geometry.DegenerateError as error:
    print(f"{type(error).__name__}: {error}")
