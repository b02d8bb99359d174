from google.protobuf import duration_pb2 as _duration_pb2
from hastings.v1 import checkpoint_pb2 as _checkpoint_pb2
from hastings.v1 import sampler_pb2 as _sampler_pb2
from hastings.v1 import target_pb2 as _target_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Predictive(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PREDICTIVE_UNSPECIFIED: _ClassVar[Predictive]
    PREDICTIVE_POSTERIOR: _ClassVar[Predictive]
    PREDICTIVE_PRIOR: _ClassVar[Predictive]
PREDICTIVE_UNSPECIFIED: Predictive
PREDICTIVE_POSTERIOR: Predictive
PREDICTIVE_PRIOR: Predictive

class SampleRequest(_message.Message):
    __slots__ = ("target", "chains", "seed", "draws", "ess", "ess_of", "time_budget", "open_ended", "sampler", "blocks", "random_scan", "warmup", "thin", "starts", "without", "monitors", "summaries", "estimates", "marginals", "marginal_grid", "quantiles", "log_likelihood", "predictive", "criteria", "trace", "diagnostics_every", "checkpoint_every", "final_checkpoints", "resume", "received", "part")
    TARGET_FIELD_NUMBER: _ClassVar[int]
    CHAINS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    DRAWS_FIELD_NUMBER: _ClassVar[int]
    ESS_FIELD_NUMBER: _ClassVar[int]
    ESS_OF_FIELD_NUMBER: _ClassVar[int]
    TIME_BUDGET_FIELD_NUMBER: _ClassVar[int]
    OPEN_ENDED_FIELD_NUMBER: _ClassVar[int]
    SAMPLER_FIELD_NUMBER: _ClassVar[int]
    BLOCKS_FIELD_NUMBER: _ClassVar[int]
    RANDOM_SCAN_FIELD_NUMBER: _ClassVar[int]
    WARMUP_FIELD_NUMBER: _ClassVar[int]
    THIN_FIELD_NUMBER: _ClassVar[int]
    STARTS_FIELD_NUMBER: _ClassVar[int]
    WITHOUT_FIELD_NUMBER: _ClassVar[int]
    MONITORS_FIELD_NUMBER: _ClassVar[int]
    SUMMARIES_FIELD_NUMBER: _ClassVar[int]
    ESTIMATES_FIELD_NUMBER: _ClassVar[int]
    MARGINALS_FIELD_NUMBER: _ClassVar[int]
    MARGINAL_GRID_FIELD_NUMBER: _ClassVar[int]
    QUANTILES_FIELD_NUMBER: _ClassVar[int]
    LOG_LIKELIHOOD_FIELD_NUMBER: _ClassVar[int]
    PREDICTIVE_FIELD_NUMBER: _ClassVar[int]
    CRITERIA_FIELD_NUMBER: _ClassVar[int]
    TRACE_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_EVERY_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_EVERY_FIELD_NUMBER: _ClassVar[int]
    FINAL_CHECKPOINTS_FIELD_NUMBER: _ClassVar[int]
    RESUME_FIELD_NUMBER: _ClassVar[int]
    RECEIVED_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    target: _target_pb2.Target
    chains: int
    seed: int
    draws: int
    ess: int
    ess_of: _containers.RepeatedScalarFieldContainer[str]
    time_budget: _duration_pb2.Duration
    open_ended: bool
    sampler: _sampler_pb2.Sampler
    blocks: _containers.RepeatedCompositeFieldContainer[_sampler_pb2.Block]
    random_scan: bool
    warmup: int
    thin: int
    starts: _containers.RepeatedCompositeFieldContainer[StartValues]
    without: _containers.RepeatedScalarFieldContainer[str]
    monitors: _containers.RepeatedScalarFieldContainer[str]
    summaries: _containers.RepeatedScalarFieldContainer[str]
    estimates: _containers.RepeatedScalarFieldContainer[str]
    marginals: _containers.RepeatedScalarFieldContainer[str]
    marginal_grid: _containers.RepeatedScalarFieldContainer[float]
    quantiles: _containers.RepeatedScalarFieldContainer[float]
    log_likelihood: bool
    predictive: Predictive
    criteria: bool
    trace: bool
    diagnostics_every: _duration_pb2.Duration
    checkpoint_every: _duration_pb2.Duration
    final_checkpoints: bool
    resume: _containers.RepeatedCompositeFieldContainer[_checkpoint_pb2.Checkpoint]
    received: _containers.RepeatedScalarFieldContainer[int]
    part: _checkpoint_pb2.Part
    def __init__(self, target: _Optional[_Union[_target_pb2.Target, _Mapping]] = ..., chains: _Optional[int] = ..., seed: _Optional[int] = ..., draws: _Optional[int] = ..., ess: _Optional[int] = ..., ess_of: _Optional[_Iterable[str]] = ..., time_budget: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., open_ended: bool = ..., sampler: _Optional[_Union[_sampler_pb2.Sampler, _Mapping]] = ..., blocks: _Optional[_Iterable[_Union[_sampler_pb2.Block, _Mapping]]] = ..., random_scan: bool = ..., warmup: _Optional[int] = ..., thin: _Optional[int] = ..., starts: _Optional[_Iterable[_Union[StartValues, _Mapping]]] = ..., without: _Optional[_Iterable[str]] = ..., monitors: _Optional[_Iterable[str]] = ..., summaries: _Optional[_Iterable[str]] = ..., estimates: _Optional[_Iterable[str]] = ..., marginals: _Optional[_Iterable[str]] = ..., marginal_grid: _Optional[_Iterable[float]] = ..., quantiles: _Optional[_Iterable[float]] = ..., log_likelihood: bool = ..., predictive: _Optional[_Union[Predictive, str]] = ..., criteria: bool = ..., trace: bool = ..., diagnostics_every: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., checkpoint_every: _Optional[_Union[_duration_pb2.Duration, _Mapping]] = ..., final_checkpoints: bool = ..., resume: _Optional[_Iterable[_Union[_checkpoint_pb2.Checkpoint, _Mapping]]] = ..., received: _Optional[_Iterable[int]] = ..., part: _Optional[_Union[_checkpoint_pb2.Part, _Mapping]] = ...) -> None: ...

class StartValues(_message.Message):
    __slots__ = ("values",)
    class ValuesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _target_pb2.Array
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_target_pb2.Array, _Mapping]] = ...) -> None: ...
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.MessageMap[str, _target_pb2.Array]
    def __init__(self, values: _Optional[_Mapping[str, _target_pb2.Array]] = ...) -> None: ...
