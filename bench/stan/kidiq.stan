data {
  int N;
  vector[N] kid_score, mom_iq;
}
transformed data {
  matrix[N, 1] X = to_matrix(mom_iq);
}
parameters {
  vector[2] beta;
  real<lower=0> sigma;
}
model {
  beta ~ normal(0, 10000);
  sigma ~ cauchy(0, 2.5);
  kid_score ~ normal_id_glm(X, beta[1], tail(beta, 1), sigma);
}
