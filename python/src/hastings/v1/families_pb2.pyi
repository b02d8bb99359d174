from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Normal(_message.Message):
    __slots__ = ("mean", "sd")
    MEAN_FIELD_NUMBER: _ClassVar[int]
    SD_FIELD_NUMBER: _ClassVar[int]
    mean: float
    sd: float
    def __init__(self, mean: _Optional[float] = ..., sd: _Optional[float] = ...) -> None: ...

class LogNormal(_message.Message):
    __slots__ = ("meanlog", "sdlog")
    MEANLOG_FIELD_NUMBER: _ClassVar[int]
    SDLOG_FIELD_NUMBER: _ClassVar[int]
    meanlog: float
    sdlog: float
    def __init__(self, meanlog: _Optional[float] = ..., sdlog: _Optional[float] = ...) -> None: ...

class StudentT(_message.Message):
    __slots__ = ("df", "location", "scale")
    DF_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    df: float
    location: float
    scale: float
    def __init__(self, df: _Optional[float] = ..., location: _Optional[float] = ..., scale: _Optional[float] = ...) -> None: ...

class Cauchy(_message.Message):
    __slots__ = ("location", "scale")
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    location: float
    scale: float
    def __init__(self, location: _Optional[float] = ..., scale: _Optional[float] = ...) -> None: ...

class Laplace(_message.Message):
    __slots__ = ("location", "scale")
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    location: float
    scale: float
    def __init__(self, location: _Optional[float] = ..., scale: _Optional[float] = ...) -> None: ...

class Logistic(_message.Message):
    __slots__ = ("location", "scale")
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    location: float
    scale: float
    def __init__(self, location: _Optional[float] = ..., scale: _Optional[float] = ...) -> None: ...

class Uniform(_message.Message):
    __slots__ = ("lower", "upper")
    LOWER_FIELD_NUMBER: _ClassVar[int]
    UPPER_FIELD_NUMBER: _ClassVar[int]
    lower: float
    upper: float
    def __init__(self, lower: _Optional[float] = ..., upper: _Optional[float] = ...) -> None: ...

class Exponential(_message.Message):
    __slots__ = ("rate",)
    RATE_FIELD_NUMBER: _ClassVar[int]
    rate: float
    def __init__(self, rate: _Optional[float] = ...) -> None: ...

class Gamma(_message.Message):
    __slots__ = ("shape", "rate")
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    RATE_FIELD_NUMBER: _ClassVar[int]
    shape: float
    rate: float
    def __init__(self, shape: _Optional[float] = ..., rate: _Optional[float] = ...) -> None: ...

class InverseGamma(_message.Message):
    __slots__ = ("shape", "scale")
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    shape: float
    scale: float
    def __init__(self, shape: _Optional[float] = ..., scale: _Optional[float] = ...) -> None: ...

class ChiSquare(_message.Message):
    __slots__ = ("df",)
    DF_FIELD_NUMBER: _ClassVar[int]
    df: float
    def __init__(self, df: _Optional[float] = ...) -> None: ...

class ScaledInverseChiSquare(_message.Message):
    __slots__ = ("df", "scale")
    DF_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    df: float
    scale: float
    def __init__(self, df: _Optional[float] = ..., scale: _Optional[float] = ...) -> None: ...

class Beta(_message.Message):
    __slots__ = ("alpha", "beta")
    ALPHA_FIELD_NUMBER: _ClassVar[int]
    BETA_FIELD_NUMBER: _ClassVar[int]
    alpha: float
    beta: float
    def __init__(self, alpha: _Optional[float] = ..., beta: _Optional[float] = ...) -> None: ...

class Weibull(_message.Message):
    __slots__ = ("shape", "scale")
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    shape: float
    scale: float
    def __init__(self, shape: _Optional[float] = ..., scale: _Optional[float] = ...) -> None: ...

class Pareto(_message.Message):
    __slots__ = ("shape", "minimum")
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    MINIMUM_FIELD_NUMBER: _ClassVar[int]
    shape: float
    minimum: float
    def __init__(self, shape: _Optional[float] = ..., minimum: _Optional[float] = ...) -> None: ...

class F(_message.Message):
    __slots__ = ("df1", "df2")
    DF1_FIELD_NUMBER: _ClassVar[int]
    DF2_FIELD_NUMBER: _ClassVar[int]
    df1: float
    df2: float
    def __init__(self, df1: _Optional[float] = ..., df2: _Optional[float] = ...) -> None: ...

class GeneralisedGamma(_message.Message):
    __slots__ = ("shape", "rate", "power")
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    RATE_FIELD_NUMBER: _ClassVar[int]
    POWER_FIELD_NUMBER: _ClassVar[int]
    shape: float
    rate: float
    power: float
    def __init__(self, shape: _Optional[float] = ..., rate: _Optional[float] = ..., power: _Optional[float] = ...) -> None: ...

class Bernoulli(_message.Message):
    __slots__ = ("p",)
    P_FIELD_NUMBER: _ClassVar[int]
    p: float
    def __init__(self, p: _Optional[float] = ...) -> None: ...

class Binomial(_message.Message):
    __slots__ = ("n", "p")
    N_FIELD_NUMBER: _ClassVar[int]
    P_FIELD_NUMBER: _ClassVar[int]
    n: float
    p: float
    def __init__(self, n: _Optional[float] = ..., p: _Optional[float] = ...) -> None: ...

class Poisson(_message.Message):
    __slots__ = ("mean",)
    MEAN_FIELD_NUMBER: _ClassVar[int]
    mean: float
    def __init__(self, mean: _Optional[float] = ...) -> None: ...

class NegativeBinomial(_message.Message):
    __slots__ = ("size", "p")
    SIZE_FIELD_NUMBER: _ClassVar[int]
    P_FIELD_NUMBER: _ClassVar[int]
    size: float
    p: float
    def __init__(self, size: _Optional[float] = ..., p: _Optional[float] = ...) -> None: ...

class BetaBinomial(_message.Message):
    __slots__ = ("n", "alpha", "beta")
    N_FIELD_NUMBER: _ClassVar[int]
    ALPHA_FIELD_NUMBER: _ClassVar[int]
    BETA_FIELD_NUMBER: _ClassVar[int]
    n: float
    alpha: float
    beta: float
    def __init__(self, n: _Optional[float] = ..., alpha: _Optional[float] = ..., beta: _Optional[float] = ...) -> None: ...

class Categorical(_message.Message):
    __slots__ = ("weights",)
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    weights: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, weights: _Optional[_Iterable[float]] = ...) -> None: ...

class DiscreteUniform(_message.Message):
    __slots__ = ("lower", "upper")
    LOWER_FIELD_NUMBER: _ClassVar[int]
    UPPER_FIELD_NUMBER: _ClassVar[int]
    lower: float
    upper: float
    def __init__(self, lower: _Optional[float] = ..., upper: _Optional[float] = ...) -> None: ...

class Hypergeometric(_message.Message):
    __slots__ = ("n1", "n2", "m1", "odds")
    N1_FIELD_NUMBER: _ClassVar[int]
    N2_FIELD_NUMBER: _ClassVar[int]
    M1_FIELD_NUMBER: _ClassVar[int]
    ODDS_FIELD_NUMBER: _ClassVar[int]
    n1: float
    n2: float
    m1: float
    odds: float
    def __init__(self, n1: _Optional[float] = ..., n2: _Optional[float] = ..., m1: _Optional[float] = ..., odds: _Optional[float] = ...) -> None: ...

class MultivariateNormal(_message.Message):
    __slots__ = ("mean", "covariance")
    MEAN_FIELD_NUMBER: _ClassVar[int]
    COVARIANCE_FIELD_NUMBER: _ClassVar[int]
    mean: _containers.RepeatedScalarFieldContainer[float]
    covariance: _containers.RepeatedCompositeFieldContainer[Vector]
    def __init__(self, mean: _Optional[_Iterable[float]] = ..., covariance: _Optional[_Iterable[_Union[Vector, _Mapping]]] = ...) -> None: ...

class MultivariateT(_message.Message):
    __slots__ = ("df", "location", "scale")
    DF_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    df: float
    location: _containers.RepeatedScalarFieldContainer[float]
    scale: _containers.RepeatedCompositeFieldContainer[Vector]
    def __init__(self, df: _Optional[float] = ..., location: _Optional[_Iterable[float]] = ..., scale: _Optional[_Iterable[_Union[Vector, _Mapping]]] = ...) -> None: ...

class Dirichlet(_message.Message):
    __slots__ = ("alpha",)
    ALPHA_FIELD_NUMBER: _ClassVar[int]
    alpha: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, alpha: _Optional[_Iterable[float]] = ...) -> None: ...

class Vector(_message.Message):
    __slots__ = ("values",)
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, values: _Optional[_Iterable[float]] = ...) -> None: ...
