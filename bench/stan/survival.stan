// Censored times are integrated out, and the deaths enter through their sums.
data {
  int N, K;
  vector[N] followed, censored;
  matrix[N, K] X;
}
transformed data {
  vector[N] log_time = log(followed);
  vector[N] died = 1 - censored;
  real deaths = sum(died);
  real death_log_time = dot_product(died, log_time);
  vector[K] death_X = X' * died;
}
parameters {
  real alpha;
  vector[K] beta;
  real<lower=0> shape;
}
model {
  target += deaths * (log(shape) + alpha) + shape * death_log_time + dot_product(death_X, beta);
  target += -sum(exp(alpha + X * beta + shape * log_time));
  alpha ~ normal(0, 10);
  beta ~ normal(0, 10);
  shape ~ gamma(1, 0.1);
}
