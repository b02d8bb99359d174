from hastings.v1 import distribution_pb2 as _distribution_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Method(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    METHOD_UNSPECIFIED: _ClassVar[Method]
    METHOD_DIRECT: _ClassVar[Method]
    METHOD_REJECTION: _ClassVar[Method]
    METHOD_METROPOLIS: _ClassVar[Method]
    METHOD_METROPOLIS_HASTINGS: _ClassVar[Method]
    METHOD_RANDOM_WALK: _ClassVar[Method]
    METHOD_INDEPENDENCE: _ClassVar[Method]
    METHOD_GIBBS: _ClassVar[Method]
    METHOD_SLICE: _ClassVar[Method]
    METHOD_NUTS: _ClassVar[Method]

class Form(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FORM_UNSPECIFIED: _ClassVar[Form]
    FORM_INCREMENTS: _ClassVar[Form]
    FORM_INDEPENDENT: _ClassVar[Form]
    FORM_AUTOREGRESSIVE: _ClassVar[Form]
    FORM_ACCEPT_REJECT: _ClassVar[Form]

class Metric(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    METRIC_UNSPECIFIED: _ClassVar[Metric]
    METRIC_DIAGONAL: _ClassVar[Metric]
    METRIC_DENSE: _ClassVar[Metric]
    METRIC_LOW_RANK: _ClassVar[Metric]
METHOD_UNSPECIFIED: Method
METHOD_DIRECT: Method
METHOD_REJECTION: Method
METHOD_METROPOLIS: Method
METHOD_METROPOLIS_HASTINGS: Method
METHOD_RANDOM_WALK: Method
METHOD_INDEPENDENCE: Method
METHOD_GIBBS: Method
METHOD_SLICE: Method
METHOD_NUTS: Method
FORM_UNSPECIFIED: Form
FORM_INCREMENTS: Form
FORM_INDEPENDENT: Form
FORM_AUTOREGRESSIVE: Form
FORM_ACCEPT_REJECT: Form
METRIC_UNSPECIFIED: Metric
METRIC_DIAGONAL: Metric
METRIC_DENSE: Metric
METRIC_LOW_RANK: Metric

class Sampler(_message.Message):
    __slots__ = ("method", "proposal", "form", "centre", "matrix", "envelope_constant", "log_envelope_constant", "transform", "tune", "target_acceptance", "slice_width", "max_tree_depth", "metric")
    METHOD_FIELD_NUMBER: _ClassVar[int]
    PROPOSAL_FIELD_NUMBER: _ClassVar[int]
    FORM_FIELD_NUMBER: _ClassVar[int]
    CENTRE_FIELD_NUMBER: _ClassVar[int]
    MATRIX_FIELD_NUMBER: _ClassVar[int]
    ENVELOPE_CONSTANT_FIELD_NUMBER: _ClassVar[int]
    LOG_ENVELOPE_CONSTANT_FIELD_NUMBER: _ClassVar[int]
    TRANSFORM_FIELD_NUMBER: _ClassVar[int]
    TUNE_FIELD_NUMBER: _ClassVar[int]
    TARGET_ACCEPTANCE_FIELD_NUMBER: _ClassVar[int]
    SLICE_WIDTH_FIELD_NUMBER: _ClassVar[int]
    MAX_TREE_DEPTH_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    method: Method
    proposal: _distribution_pb2.Distribution
    form: Form
    centre: _containers.RepeatedScalarFieldContainer[float]
    matrix: _containers.RepeatedScalarFieldContainer[float]
    envelope_constant: float
    log_envelope_constant: float
    transform: bool
    tune: bool
    target_acceptance: float
    slice_width: float
    max_tree_depth: int
    metric: Metric
    def __init__(self, method: _Optional[_Union[Method, str]] = ..., proposal: _Optional[_Union[_distribution_pb2.Distribution, _Mapping]] = ..., form: _Optional[_Union[Form, str]] = ..., centre: _Optional[_Iterable[float]] = ..., matrix: _Optional[_Iterable[float]] = ..., envelope_constant: _Optional[float] = ..., log_envelope_constant: _Optional[float] = ..., transform: bool = ..., tune: bool = ..., target_acceptance: _Optional[float] = ..., slice_width: _Optional[float] = ..., max_tree_depth: _Optional[int] = ..., metric: _Optional[_Union[Metric, str]] = ...) -> None: ...

class Block(_message.Message):
    __slots__ = ("values", "sampler")
    VALUES_FIELD_NUMBER: _ClassVar[int]
    SAMPLER_FIELD_NUMBER: _ClassVar[int]
    values: _containers.RepeatedScalarFieldContainer[str]
    sampler: Sampler
    def __init__(self, values: _Optional[_Iterable[str]] = ..., sampler: _Optional[_Union[Sampler, _Mapping]] = ...) -> None: ...
