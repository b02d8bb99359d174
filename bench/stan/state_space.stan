// The counts are large enough that centred states mix best.
data {
  int N;
  array[N] int count;
}
parameters {
  real mu;
  real<lower=-1, upper=1> phi;
  real<lower=0, upper=5> sigma;
  vector[N] x;
}
model {
  count ~ poisson_log(x);
  x[1] ~ normal(mu, sigma / sqrt(1 - square(phi)));
  x[2:N] ~ normal(mu * (1 - phi) + phi * x[1:N - 1], sigma);
  mu ~ normal(0, 5);
}
