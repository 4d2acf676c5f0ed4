#pragma once
struct unit { float amount; char symbol; };
