float4 w[3] = {1, 2.0f, a}, s = 0;
for (int i = 0; i < 3; i++) { s += w[i] * (i / 2); }
/* two
lines */
if (k > 1 && !(s == 2)) a = s; else if (0) b = 1; else { const float t = 2; delta_b = t; }
delta_d = select(a, b, isless(c, (float4)(0.5f))) + (a < b ? -1 : clamp(c, 0, 1));
