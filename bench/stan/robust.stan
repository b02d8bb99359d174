data {
  int N, K;
  vector[N] y;
  matrix[N, K] X;
}
parameters {
  real alpha;
  vector[K] beta;
  real<lower=0, upper=10> sigma;
  real<lower=0> nu;
}
model {
  y ~ student_t(nu, alpha + X * beta, sigma);
  alpha ~ normal(0, 10);
  beta ~ normal(0, 10);
  nu ~ gamma(2, 0.1);
}
