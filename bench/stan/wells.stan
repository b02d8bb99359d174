data {
  int N;
  array[N] int switched;
  vector[N] dist, arsenic, assoc, educ;
}
transformed data {
  matrix[N, 5] X = [dist' / 100, arsenic', (dist .* arsenic)' / 100, assoc', educ' / 4]';
}
parameters {
  real alpha;
  vector[5] beta;
}
model {
  alpha ~ normal(0, 10);
  beta ~ normal(0, 10);
  switched ~ bernoulli_logit_glm(X, alpha, beta);
}
