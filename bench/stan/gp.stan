data {
  int N;
  array[N] real x;
  vector[N] y;
}
transformed data {
  vector[N] zero = rep_vector(0, N);
}
parameters {
  real<lower=0> rho, alpha, sigma;
}
model {
  y ~ multi_normal_cholesky(zero, cholesky_decompose(add_diag(gp_exp_quad_cov(x, alpha, rho), square(sigma))));
  rho ~ gamma(4, 2);
  alpha ~ normal(0, 2);
  sigma ~ std_normal();
}
