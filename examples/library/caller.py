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
