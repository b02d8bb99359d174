from hastings.v1 import checkpoint_pb2 as _checkpoint_pb2
from hastings.v1 import summary_pb2 as _summary_pb2
from hastings.v1 import target_pb2 as _target_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ColumnRole(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    COLUMN_ROLE_UNSPECIFIED: _ClassVar[ColumnRole]
    COLUMN_ROLE_MONITORED: _ClassVar[ColumnRole]
    COLUMN_ROLE_ESTIMATED: _ClassVar[ColumnRole]
    COLUMN_ROLE_LOG_LIKELIHOOD: _ClassVar[ColumnRole]
    COLUMN_ROLE_PREDICTED: _ClassVar[ColumnRole]
    COLUMN_ROLE_TRACE: _ClassVar[ColumnRole]
COLUMN_ROLE_UNSPECIFIED: ColumnRole
COLUMN_ROLE_MONITORED: ColumnRole
COLUMN_ROLE_ESTIMATED: ColumnRole
COLUMN_ROLE_LOG_LIKELIHOOD: ColumnRole
COLUMN_ROLE_PREDICTED: ColumnRole
COLUMN_ROLE_TRACE: ColumnRole

class SampleResponse(_message.Message):
    __slots__ = ("start", "draws", "diagnostics", "summary", "checkpoint", "continued")
    START_FIELD_NUMBER: _ClassVar[int]
    DRAWS_FIELD_NUMBER: _ClassVar[int]
    DIAGNOSTICS_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    CONTINUED_FIELD_NUMBER: _ClassVar[int]
    start: Start
    draws: Draws
    diagnostics: _summary_pb2.Summary
    summary: _summary_pb2.Summary
    checkpoint: _checkpoint_pb2.Checkpoint
    continued: bool
    def __init__(self, start: _Optional[_Union[Start, _Mapping]] = ..., draws: _Optional[_Union[Draws, _Mapping]] = ..., diagnostics: _Optional[_Union[_summary_pb2.Summary, _Mapping]] = ..., summary: _Optional[_Union[_summary_pb2.Summary, _Mapping]] = ..., checkpoint: _Optional[_Union[_checkpoint_pb2.Checkpoint, _Mapping]] = ..., continued: bool = ...) -> None: ...

class Start(_message.Message):
    __slots__ = ("seed", "chains", "plan", "arithmetic")
    SEED_FIELD_NUMBER: _ClassVar[int]
    CHAINS_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    ARITHMETIC_FIELD_NUMBER: _ClassVar[int]
    seed: int
    chains: int
    plan: Plan
    arithmetic: str
    def __init__(self, seed: _Optional[int] = ..., chains: _Optional[int] = ..., plan: _Optional[_Union[Plan, _Mapping]] = ..., arithmetic: _Optional[str] = ...) -> None: ...

class Plan(_message.Message):
    __slots__ = ("variables", "columns", "steps", "warnings")
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    variables: _containers.RepeatedCompositeFieldContainer[_target_pb2.Variable]
    columns: _containers.RepeatedCompositeFieldContainer[Column]
    steps: _containers.RepeatedScalarFieldContainer[str]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, variables: _Optional[_Iterable[_Union[_target_pb2.Variable, _Mapping]]] = ..., columns: _Optional[_Iterable[_Union[Column, _Mapping]]] = ..., steps: _Optional[_Iterable[str]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class Column(_message.Message):
    __slots__ = ("name", "role", "fixed")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    FIXED_FIELD_NUMBER: _ClassVar[int]
    name: str
    role: ColumnRole
    fixed: bool
    def __init__(self, name: _Optional[str] = ..., role: _Optional[_Union[ColumnRole, str]] = ..., fixed: bool = ...) -> None: ...

class Draws(_message.Message):
    __slots__ = ("chain", "iteration", "count", "values", "divergent")
    CHAIN_FIELD_NUMBER: _ClassVar[int]
    ITERATION_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    DIVERGENT_FIELD_NUMBER: _ClassVar[int]
    chain: int
    iteration: int
    count: int
    values: Values
    divergent: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, chain: _Optional[int] = ..., iteration: _Optional[int] = ..., count: _Optional[int] = ..., values: _Optional[_Union[Values, _Mapping]] = ..., divergent: _Optional[_Iterable[int]] = ...) -> None: ...

class Values(_message.Message):
    __slots__ = ("values",)
    VALUES_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, values: _Optional[_Iterable[float]] = ...) -> None: ...
