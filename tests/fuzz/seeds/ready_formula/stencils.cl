delta_a = k * laplacian_a - bilaplacian_b + x_gradient_c * a_ne; // a remark
b = pow(fabs(a), 1.5f) / (1 + y_pos);
delta_c += gradient_mag_squared_d - sobelN_a;
