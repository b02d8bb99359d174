// The states are summed out by the forward algorithm.
data {
  int N;
  row_vector[N] y;
}
transformed data {
  vector[2] start = [0.5, 0.5]';
}
parameters {
  ordered[2] mu;
  real<lower=0, upper=10> sigma;
  vector<lower=0, upper=1>[2] stay;
}
transformed parameters {
  matrix[2, 2] P = [[stay[1], 1 - stay[1]], [1 - stay[2], stay[2]]];
}
model {
  real scale = -0.5 / square(sigma);
  target += hmm_marginal(append_row(scale * square(y - mu[1]), scale * square(y - mu[2])), P, start) - N * log(sigma);
  mu ~ normal(0, 5);
}
