from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class StopReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STOP_REASON_UNSPECIFIED: _ClassVar[StopReason]
    STOP_REASON_DRAWS: _ClassVar[StopReason]
    STOP_REASON_ESS: _ClassVar[StopReason]
    STOP_REASON_CAP: _ClassVar[StopReason]
    STOP_REASON_GAVE_UP: _ClassVar[StopReason]
    STOP_REASON_TIME: _ClassVar[StopReason]
    STOP_REASON_CANCELLED: _ClassVar[StopReason]

class Basis(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    BASIS_UNSPECIFIED: _ClassVar[Basis]
    BASIS_SEARCHED: _ClassVar[Basis]
    BASIS_GIVEN: _ClassVar[Basis]
    BASIS_PROVED: _ClassVar[Basis]
STOP_REASON_UNSPECIFIED: StopReason
STOP_REASON_DRAWS: StopReason
STOP_REASON_ESS: StopReason
STOP_REASON_CAP: StopReason
STOP_REASON_GAVE_UP: StopReason
STOP_REASON_TIME: StopReason
STOP_REASON_CANCELLED: StopReason
BASIS_UNSPECIFIED: Basis
BASIS_SEARCHED: Basis
BASIS_GIVEN: Basis
BASIS_PROVED: Basis

class Summary(_message.Message):
    __slots__ = ("reason", "trustworthy", "warnings", "chains", "draws", "stride", "probabilities", "values", "estimates", "marginals", "criteria", "acceptance_rate", "rejection", "status", "notes", "elapsed")
    REASON_FIELD_NUMBER: _ClassVar[int]
    TRUSTWORTHY_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    CHAINS_FIELD_NUMBER: _ClassVar[int]
    DRAWS_FIELD_NUMBER: _ClassVar[int]
    STRIDE_FIELD_NUMBER: _ClassVar[int]
    PROBABILITIES_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    ESTIMATES_FIELD_NUMBER: _ClassVar[int]
    MARGINALS_FIELD_NUMBER: _ClassVar[int]
    CRITERIA_FIELD_NUMBER: _ClassVar[int]
    ACCEPTANCE_RATE_FIELD_NUMBER: _ClassVar[int]
    REJECTION_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    ELAPSED_FIELD_NUMBER: _ClassVar[int]
    reason: StopReason
    trustworthy: bool
    warnings: _containers.RepeatedCompositeFieldContainer[Warning]
    chains: int
    draws: int
    stride: int
    probabilities: _containers.RepeatedScalarFieldContainer[float]
    values: _containers.RepeatedCompositeFieldContainer[Statistics]
    estimates: _containers.RepeatedCompositeFieldContainer[Statistics]
    marginals: _containers.RepeatedCompositeFieldContainer[Marginal]
    criteria: Criteria
    acceptance_rate: float
    rejection: Rejection
    status: _containers.RepeatedCompositeFieldContainer[ChainStatus]
    notes: _containers.RepeatedScalarFieldContainer[str]
    elapsed: _duration_pb2.Duration
    def __init__(self, reason: _Optional[_Union[StopReason, str]] = ..., trustworthy: bool = ..., warnings: _Optional[_Iterable[_Union[Warning, _Mapping]]] = ..., chains: _Optional[int] = ..., draws: _Optional[int] = ..., stride: _Optional[int] = ..., probabilities: _Optional[_Iterable[float]] = ..., values: _Optional[_Iterable[_Union[Statistics, _Mapping]]] = ..., estimates: _Optional[_Iterable[_Union[Statistics, _Mapping]]] = ..., marginals: _Optional[_Iterable[_Union[Marginal, _Mapping]]] = ..., criteria: _Optional[_Union[Criteria, _Mapping]] = ..., acceptance_rate: _Optional[float] = ..., rejection: _Optional[_Union[Rejection, _Mapping]] = ..., status: _Optional[_Iterable[_Union[ChainStatus, _Mapping]]] = ..., notes: _Optional[_Iterable[str]] = ..., elapsed: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class Statistics(_message.Message):
    __slots__ = ("name", "mean", "sd", "mcse_mean", "mcse_sd", "quantiles", "rhat", "ess_bulk", "ess_tail")
    NAME_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    SD_FIELD_NUMBER: _ClassVar[int]
    MCSE_MEAN_FIELD_NUMBER: _ClassVar[int]
    MCSE_SD_FIELD_NUMBER: _ClassVar[int]
    QUANTILES_FIELD_NUMBER: _ClassVar[int]
    RHAT_FIELD_NUMBER: _ClassVar[int]
    ESS_BULK_FIELD_NUMBER: _ClassVar[int]
    ESS_TAIL_FIELD_NUMBER: _ClassVar[int]
    name: str
    mean: float
    sd: float
    mcse_mean: float
    mcse_sd: float
    quantiles: _containers.RepeatedScalarFieldContainer[float]
    rhat: float
    ess_bulk: float
    ess_tail: float
    def __init__(self, name: _Optional[str] = ..., mean: _Optional[float] = ..., sd: _Optional[float] = ..., mcse_mean: _Optional[float] = ..., mcse_sd: _Optional[float] = ..., quantiles: _Optional[_Iterable[float]] = ..., rhat: _Optional[float] = ..., ess_bulk: _Optional[float] = ..., ess_tail: _Optional[float] = ...) -> None: ...

class Warning(_message.Message):
    __slots__ = ("kind", "message", "grave")
    KIND_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    GRAVE_FIELD_NUMBER: _ClassVar[int]
    kind: str
    message: str
    grave: bool
    def __init__(self, kind: _Optional[str] = ..., message: _Optional[str] = ..., grave: bool = ...) -> None: ...

class Marginal(_message.Message):
    __slots__ = ("name", "discrete", "exact", "grid", "density", "mcse", "lower", "upper")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DISCRETE_FIELD_NUMBER: _ClassVar[int]
    EXACT_FIELD_NUMBER: _ClassVar[int]
    GRID_FIELD_NUMBER: _ClassVar[int]
    DENSITY_FIELD_NUMBER: _ClassVar[int]
    MCSE_FIELD_NUMBER: _ClassVar[int]
    LOWER_FIELD_NUMBER: _ClassVar[int]
    UPPER_FIELD_NUMBER: _ClassVar[int]
    name: str
    discrete: bool
    exact: bool
    grid: _containers.RepeatedScalarFieldContainer[float]
    density: _containers.RepeatedScalarFieldContainer[float]
    mcse: _containers.RepeatedScalarFieldContainer[float]
    lower: _containers.RepeatedScalarFieldContainer[float]
    upper: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, name: _Optional[str] = ..., discrete: bool = ..., exact: bool = ..., grid: _Optional[_Iterable[float]] = ..., density: _Optional[_Iterable[float]] = ..., mcse: _Optional[_Iterable[float]] = ..., lower: _Optional[_Iterable[float]] = ..., upper: _Optional[_Iterable[float]] = ...) -> None: ...

class Criteria(_message.Message):
    __slots__ = ("mean_deviance", "dic", "dic_penalty", "waic", "waic_penalty", "waic_se")
    MEAN_DEVIANCE_FIELD_NUMBER: _ClassVar[int]
    DIC_FIELD_NUMBER: _ClassVar[int]
    DIC_PENALTY_FIELD_NUMBER: _ClassVar[int]
    WAIC_FIELD_NUMBER: _ClassVar[int]
    WAIC_PENALTY_FIELD_NUMBER: _ClassVar[int]
    WAIC_SE_FIELD_NUMBER: _ClassVar[int]
    mean_deviance: float
    dic: float
    dic_penalty: float
    waic: float
    waic_penalty: float
    waic_se: float
    def __init__(self, mean_deviance: _Optional[float] = ..., dic: _Optional[float] = ..., dic_penalty: _Optional[float] = ..., waic: _Optional[float] = ..., waic_penalty: _Optional[float] = ..., waic_se: _Optional[float] = ...) -> None: ...

class Rejection(_message.Message):
    __slots__ = ("candidates", "accepted", "log_constant", "basis", "log_normaliser", "log_normaliser_se")
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    ACCEPTED_FIELD_NUMBER: _ClassVar[int]
    LOG_CONSTANT_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    LOG_NORMALISER_FIELD_NUMBER: _ClassVar[int]
    LOG_NORMALISER_SE_FIELD_NUMBER: _ClassVar[int]
    candidates: int
    accepted: int
    log_constant: float
    basis: Basis
    log_normaliser: float
    log_normaliser_se: float
    def __init__(self, candidates: _Optional[int] = ..., accepted: _Optional[int] = ..., log_constant: _Optional[float] = ..., basis: _Optional[_Union[Basis, str]] = ..., log_normaliser: _Optional[float] = ..., log_normaliser_se: _Optional[float] = ...) -> None: ...

class ChainStatus(_message.Message):
    __slots__ = ("chain", "warmup", "sampling", "draws", "acceptance_rate", "nuts")
    CHAIN_FIELD_NUMBER: _ClassVar[int]
    WARMUP_FIELD_NUMBER: _ClassVar[int]
    SAMPLING_FIELD_NUMBER: _ClassVar[int]
    DRAWS_FIELD_NUMBER: _ClassVar[int]
    ACCEPTANCE_RATE_FIELD_NUMBER: _ClassVar[int]
    NUTS_FIELD_NUMBER: _ClassVar[int]
    chain: int
    warmup: int
    sampling: bool
    draws: int
    acceptance_rate: float
    nuts: Trajectories
    def __init__(self, chain: _Optional[int] = ..., warmup: _Optional[int] = ..., sampling: bool = ..., draws: _Optional[int] = ..., acceptance_rate: _Optional[float] = ..., nuts: _Optional[_Union[Trajectories, _Mapping]] = ...) -> None: ...

class Trajectories(_message.Message):
    __slots__ = ("divergent", "saturated", "mean_tree_depth", "deepest", "ebfmi")
    DIVERGENT_FIELD_NUMBER: _ClassVar[int]
    SATURATED_FIELD_NUMBER: _ClassVar[int]
    MEAN_TREE_DEPTH_FIELD_NUMBER: _ClassVar[int]
    DEEPEST_FIELD_NUMBER: _ClassVar[int]
    EBFMI_FIELD_NUMBER: _ClassVar[int]
    divergent: int
    saturated: int
    mean_tree_depth: float
    deepest: int
    ebfmi: float
    def __init__(self, divergent: _Optional[int] = ..., saturated: _Optional[int] = ..., mean_tree_depth: _Optional[float] = ..., deepest: _Optional[int] = ..., ebfmi: _Optional[float] = ...) -> None: ...
