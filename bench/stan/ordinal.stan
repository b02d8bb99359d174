data {
  int N, K, C;
  array[N] int y;
  matrix[N, K] X;
}
parameters {
  vector[K] beta;
  ordered[C - 1] cutpoint;
}
model {
  y ~ ordered_logistic_glm(X, beta, cutpoint);
  beta ~ normal(0, 5);
  cutpoint ~ normal(0, 5);
}
