// The labels are summed out.
data {
  int N;
  vector[N] y;
}
parameters {
  ordered[2] mu;
  vector<lower=0>[2] sigma;
  real<lower=0, upper=1> theta;
}
model {
  vector[2] scale = -0.5 / square(sigma);
  mu ~ normal(0, 2);
  sigma ~ normal(0, 2);
  theta ~ beta(5, 5);
  target += sum(log_sum_exp(log(theta / sigma[1]) + scale[1] * square(y - mu[1]),
                            log((1 - theta) / sigma[2]) + scale[2] * square(y - mu[2])));
}
