// The groups are well informed, so they are centred. Each slope is given its intercept, which vectorises.
data {
  int N, J;
  array[N] int group;
  vector[N] x, y;
  matrix[2, 2] R;
}
parameters {
  vector[2] mu;
  cov_matrix[2] Sigma;
  real<lower=0, upper=10> sigma;
  vector[J] intercept, slope;
}
model {
  real gain = Sigma[1, 2] / Sigma[1, 1];
  y ~ normal(intercept[group] + slope[group] .* x, sigma);
  intercept ~ normal(mu[1], sqrt(Sigma[1, 1]));
  slope ~ normal(mu[2] + gain * (intercept - mu[1]), sqrt(Sigma[2, 2] - gain * Sigma[1, 2]));
  mu ~ normal(0, 10);
  Sigma ~ inv_wishart(3, R);
}
generated quantities {
  matrix[J, 2] b = append_col(intercept, slope);
}
