data {
  int N;
  vector[N] x, Y;
}
parameters {
  real alpha, beta;
  real<lower=0.5, upper=1> lambda;
  real<lower=0> tau;
}
model {
  alpha ~ normal(0, 10);
  beta ~ normal(0, 10);
  tau ~ gamma(0.001, 0.001);
  Y ~ normal(alpha - beta * exp(x * log(lambda)), inv_sqrt(tau));
}
