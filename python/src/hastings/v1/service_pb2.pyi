from hastings.v1 import families_pb2 as _families_pb2
from hastings.v1 import request_pb2 as _request_pb2
from hastings.v1 import stream_pb2 as _stream_pb2
from hastings.v1 import summary_pb2 as _summary_pb2
from hastings.v1 import target_pb2 as _target_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class InspectRequest(_message.Message):
    __slots__ = ("request",)
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    request: _request_pb2.SampleRequest
    def __init__(self, request: _Optional[_Union[_request_pb2.SampleRequest, _Mapping]] = ...) -> None: ...

class InspectResponse(_message.Message):
    __slots__ = ("plan", "column_count")
    PLAN_FIELD_NUMBER: _ClassVar[int]
    COLUMN_COUNT_FIELD_NUMBER: _ClassVar[int]
    plan: _stream_pb2.Plan
    column_count: int
    def __init__(self, plan: _Optional[_Union[_stream_pb2.Plan, _Mapping]] = ..., column_count: _Optional[int] = ...) -> None: ...

class EvaluateRequest(_message.Message):
    __slots__ = ("target", "points", "gradient")
    TARGET_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    GRADIENT_FIELD_NUMBER: _ClassVar[int]
    target: _target_pb2.Target
    points: _containers.RepeatedCompositeFieldContainer[_families_pb2.Vector]
    gradient: bool
    def __init__(self, target: _Optional[_Union[_target_pb2.Target, _Mapping]] = ..., points: _Optional[_Iterable[_Union[_families_pb2.Vector, _Mapping]]] = ..., gradient: bool = ...) -> None: ...

class EvaluateResponse(_message.Message):
    __slots__ = ("names", "log_densities", "gradients")
    NAMES_FIELD_NUMBER: _ClassVar[int]
    LOG_DENSITIES_FIELD_NUMBER: _ClassVar[int]
    GRADIENTS_FIELD_NUMBER: _ClassVar[int]
    names: _containers.RepeatedScalarFieldContainer[str]
    log_densities: _containers.RepeatedScalarFieldContainer[float]
    gradients: _containers.RepeatedCompositeFieldContainer[_families_pb2.Vector]
    def __init__(self, names: _Optional[_Iterable[str]] = ..., log_densities: _Optional[_Iterable[float]] = ..., gradients: _Optional[_Iterable[_Union[_families_pb2.Vector, _Mapping]]] = ...) -> None: ...

class SummarizeRequest(_message.Message):
    __slots__ = ("setup", "draws")
    SETUP_FIELD_NUMBER: _ClassVar[int]
    DRAWS_FIELD_NUMBER: _ClassVar[int]
    setup: SummarizeSetup
    draws: _stream_pb2.Draws
    def __init__(self, setup: _Optional[_Union[SummarizeSetup, _Mapping]] = ..., draws: _Optional[_Union[_stream_pb2.Draws, _Mapping]] = ...) -> None: ...

class SummarizeSetup(_message.Message):
    __slots__ = ("columns", "chains", "monitors", "estimates", "quantiles", "ess", "ess_of")
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    CHAINS_FIELD_NUMBER: _ClassVar[int]
    MONITORS_FIELD_NUMBER: _ClassVar[int]
    ESTIMATES_FIELD_NUMBER: _ClassVar[int]
    QUANTILES_FIELD_NUMBER: _ClassVar[int]
    ESS_FIELD_NUMBER: _ClassVar[int]
    ESS_OF_FIELD_NUMBER: _ClassVar[int]
    columns: _containers.RepeatedScalarFieldContainer[str]
    chains: int
    monitors: _containers.RepeatedScalarFieldContainer[str]
    estimates: _containers.RepeatedScalarFieldContainer[str]
    quantiles: _containers.RepeatedScalarFieldContainer[float]
    ess: int
    ess_of: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, columns: _Optional[_Iterable[str]] = ..., chains: _Optional[int] = ..., monitors: _Optional[_Iterable[str]] = ..., estimates: _Optional[_Iterable[str]] = ..., quantiles: _Optional[_Iterable[float]] = ..., ess: _Optional[int] = ..., ess_of: _Optional[_Iterable[str]] = ...) -> None: ...

class SummarizeResponse(_message.Message):
    __slots__ = ("summary", "next_check")
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    NEXT_CHECK_FIELD_NUMBER: _ClassVar[int]
    summary: _summary_pb2.Summary
    next_check: int
    def __init__(self, summary: _Optional[_Union[_summary_pb2.Summary, _Mapping]] = ..., next_check: _Optional[int] = ...) -> None: ...

class ListTargetsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListTargetsResponse(_message.Message):
    __slots__ = ("entries", "families", "rewrites")
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    FAMILIES_FIELD_NUMBER: _ClassVar[int]
    REWRITES_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[_target_pb2.CatalogEntry]
    families: _containers.RepeatedCompositeFieldContainer[_target_pb2.FamilyEntry]
    rewrites: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, entries: _Optional[_Iterable[_Union[_target_pb2.CatalogEntry, _Mapping]]] = ..., families: _Optional[_Iterable[_Union[_target_pb2.FamilyEntry, _Mapping]]] = ..., rewrites: _Optional[_Iterable[str]] = ...) -> None: ...
