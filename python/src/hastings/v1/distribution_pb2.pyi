from hastings.v1 import families_pb2 as _families_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Distribution(_message.Message):
    __slots__ = ("lower", "upper", "text", "mixture", "product", "normal", "log_normal", "student_t", "cauchy", "laplace", "logistic", "uniform", "exponential", "gamma", "inverse_gamma", "chi_square", "scaled_inverse_chi_square", "beta", "weibull", "pareto", "f", "generalised_gamma", "bernoulli", "binomial", "poisson", "negative_binomial", "beta_binomial", "categorical", "discrete_uniform", "hypergeometric", "multivariate_normal", "multivariate_t", "dirichlet")
    LOWER_FIELD_NUMBER: _ClassVar[int]
    UPPER_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    MIXTURE_FIELD_NUMBER: _ClassVar[int]
    PRODUCT_FIELD_NUMBER: _ClassVar[int]
    NORMAL_FIELD_NUMBER: _ClassVar[int]
    LOG_NORMAL_FIELD_NUMBER: _ClassVar[int]
    STUDENT_T_FIELD_NUMBER: _ClassVar[int]
    CAUCHY_FIELD_NUMBER: _ClassVar[int]
    LAPLACE_FIELD_NUMBER: _ClassVar[int]
    LOGISTIC_FIELD_NUMBER: _ClassVar[int]
    UNIFORM_FIELD_NUMBER: _ClassVar[int]
    EXPONENTIAL_FIELD_NUMBER: _ClassVar[int]
    GAMMA_FIELD_NUMBER: _ClassVar[int]
    INVERSE_GAMMA_FIELD_NUMBER: _ClassVar[int]
    CHI_SQUARE_FIELD_NUMBER: _ClassVar[int]
    SCALED_INVERSE_CHI_SQUARE_FIELD_NUMBER: _ClassVar[int]
    BETA_FIELD_NUMBER: _ClassVar[int]
    WEIBULL_FIELD_NUMBER: _ClassVar[int]
    PARETO_FIELD_NUMBER: _ClassVar[int]
    F_FIELD_NUMBER: _ClassVar[int]
    GENERALISED_GAMMA_FIELD_NUMBER: _ClassVar[int]
    BERNOULLI_FIELD_NUMBER: _ClassVar[int]
    BINOMIAL_FIELD_NUMBER: _ClassVar[int]
    POISSON_FIELD_NUMBER: _ClassVar[int]
    NEGATIVE_BINOMIAL_FIELD_NUMBER: _ClassVar[int]
    BETA_BINOMIAL_FIELD_NUMBER: _ClassVar[int]
    CATEGORICAL_FIELD_NUMBER: _ClassVar[int]
    DISCRETE_UNIFORM_FIELD_NUMBER: _ClassVar[int]
    HYPERGEOMETRIC_FIELD_NUMBER: _ClassVar[int]
    MULTIVARIATE_NORMAL_FIELD_NUMBER: _ClassVar[int]
    MULTIVARIATE_T_FIELD_NUMBER: _ClassVar[int]
    DIRICHLET_FIELD_NUMBER: _ClassVar[int]
    lower: float
    upper: float
    text: str
    mixture: Mixture
    product: Product
    normal: _families_pb2.Normal
    log_normal: _families_pb2.LogNormal
    student_t: _families_pb2.StudentT
    cauchy: _families_pb2.Cauchy
    laplace: _families_pb2.Laplace
    logistic: _families_pb2.Logistic
    uniform: _families_pb2.Uniform
    exponential: _families_pb2.Exponential
    gamma: _families_pb2.Gamma
    inverse_gamma: _families_pb2.InverseGamma
    chi_square: _families_pb2.ChiSquare
    scaled_inverse_chi_square: _families_pb2.ScaledInverseChiSquare
    beta: _families_pb2.Beta
    weibull: _families_pb2.Weibull
    pareto: _families_pb2.Pareto
    f: _families_pb2.F
    generalised_gamma: _families_pb2.GeneralisedGamma
    bernoulli: _families_pb2.Bernoulli
    binomial: _families_pb2.Binomial
    poisson: _families_pb2.Poisson
    negative_binomial: _families_pb2.NegativeBinomial
    beta_binomial: _families_pb2.BetaBinomial
    categorical: _families_pb2.Categorical
    discrete_uniform: _families_pb2.DiscreteUniform
    hypergeometric: _families_pb2.Hypergeometric
    multivariate_normal: _families_pb2.MultivariateNormal
    multivariate_t: _families_pb2.MultivariateT
    dirichlet: _families_pb2.Dirichlet
    def __init__(self, lower: _Optional[float] = ..., upper: _Optional[float] = ..., text: _Optional[str] = ..., mixture: _Optional[_Union[Mixture, _Mapping]] = ..., product: _Optional[_Union[Product, _Mapping]] = ..., normal: _Optional[_Union[_families_pb2.Normal, _Mapping]] = ..., log_normal: _Optional[_Union[_families_pb2.LogNormal, _Mapping]] = ..., student_t: _Optional[_Union[_families_pb2.StudentT, _Mapping]] = ..., cauchy: _Optional[_Union[_families_pb2.Cauchy, _Mapping]] = ..., laplace: _Optional[_Union[_families_pb2.Laplace, _Mapping]] = ..., logistic: _Optional[_Union[_families_pb2.Logistic, _Mapping]] = ..., uniform: _Optional[_Union[_families_pb2.Uniform, _Mapping]] = ..., exponential: _Optional[_Union[_families_pb2.Exponential, _Mapping]] = ..., gamma: _Optional[_Union[_families_pb2.Gamma, _Mapping]] = ..., inverse_gamma: _Optional[_Union[_families_pb2.InverseGamma, _Mapping]] = ..., chi_square: _Optional[_Union[_families_pb2.ChiSquare, _Mapping]] = ..., scaled_inverse_chi_square: _Optional[_Union[_families_pb2.ScaledInverseChiSquare, _Mapping]] = ..., beta: _Optional[_Union[_families_pb2.Beta, _Mapping]] = ..., weibull: _Optional[_Union[_families_pb2.Weibull, _Mapping]] = ..., pareto: _Optional[_Union[_families_pb2.Pareto, _Mapping]] = ..., f: _Optional[_Union[_families_pb2.F, _Mapping]] = ..., generalised_gamma: _Optional[_Union[_families_pb2.GeneralisedGamma, _Mapping]] = ..., bernoulli: _Optional[_Union[_families_pb2.Bernoulli, _Mapping]] = ..., binomial: _Optional[_Union[_families_pb2.Binomial, _Mapping]] = ..., poisson: _Optional[_Union[_families_pb2.Poisson, _Mapping]] = ..., negative_binomial: _Optional[_Union[_families_pb2.NegativeBinomial, _Mapping]] = ..., beta_binomial: _Optional[_Union[_families_pb2.BetaBinomial, _Mapping]] = ..., categorical: _Optional[_Union[_families_pb2.Categorical, _Mapping]] = ..., discrete_uniform: _Optional[_Union[_families_pb2.DiscreteUniform, _Mapping]] = ..., hypergeometric: _Optional[_Union[_families_pb2.Hypergeometric, _Mapping]] = ..., multivariate_normal: _Optional[_Union[_families_pb2.MultivariateNormal, _Mapping]] = ..., multivariate_t: _Optional[_Union[_families_pb2.MultivariateT, _Mapping]] = ..., dirichlet: _Optional[_Union[_families_pb2.Dirichlet, _Mapping]] = ...) -> None: ...

class Mixture(_message.Message):
    __slots__ = ("weights", "parts")
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    weights: _containers.RepeatedScalarFieldContainer[float]
    parts: _containers.RepeatedCompositeFieldContainer[Distribution]
    def __init__(self, weights: _Optional[_Iterable[float]] = ..., parts: _Optional[_Iterable[_Union[Distribution, _Mapping]]] = ...) -> None: ...

class Product(_message.Message):
    __slots__ = ("parts",)
    PARTS_FIELD_NUMBER: _ClassVar[int]
    parts: _containers.RepeatedCompositeFieldContainer[Distribution]
    def __init__(self, parts: _Optional[_Iterable[_Union[Distribution, _Mapping]]] = ...) -> None: ...
