"""Records the fits and predictions of whatever descends from scikit-learn's BaseEstimator."""

import itertools
import sys
import weakref
from types import ModuleType
from typing import Any

from . import hooks, metrics, places, splits, steps
from .hooks import Call, Handling
from .record import finite, frame

_CHOSEN = ("best_params_", "best_iteration", "best_iteration_", "alpha_", "C_", "best_threshold_")
_numbers = itertools.count(1)
_fits: dict[int, int] = {}  # the number of each living model's last fit, by the model's id


def install() -> None:
    hooks.watch("sklearn.model_selection._validation", _CROSS_VALIDATIONS, _cross_validate)
    hooks.watch("sklearn.utils", "resample", _resample)
    steps.on_new_classes.append(watch_own_models)

    @hooks.on_import("sklearn.base")
    def watch_subclasses(module: ModuleType) -> None:
        base = module.BaseEstimator

        def init_subclass(cls: type, /, **keywords: Any) -> None:
            super(base, cls).__init_subclass__(**keywords)
            for owner in cls.__mro__:  # a method may be on a mixin
                for name in _METHODS.keys() & vars(owner).keys():
                    hooks.wrap(owner, name, _METHODS[name])

        base.__init_subclass__ = classmethod(init_subclass)


def watch_own_models() -> None:
    """Wrap the user's classes that fit and predict by themselves, with no library's help."""
    for cls in object.__subclasses__():
        code = getattr(vars(cls).get("fit"), "__code__", None) if "predict" in vars(cls) else None
        own = code and code.co_argcount >= 3 and places.is_users(code.co_filename)
        if code and own and not {"fit", "fit_transform", "train_test_split"} & set(code.co_names):
            for name in "fit", "predict", "predict_proba":
                hooks.wrap(cls, name, _METHODS[name])


def register(*models: Any) -> int:
    """Number a new fit, by which each of the models will predict."""
    number = next(_numbers)
    for model in models:
        if id(model) not in _fits:
            weakref.finalize(model, _fits.pop, id(model), None)
        _fits[id(model)] = number
    return number


def number_of(model: Any) -> int | None:
    return _fits.get(id(model))


def _layers(model: Any) -> list[Any]:
    """List a model and the predictors inside it, through searches and pipelines."""
    inner = getattr(model, "best_estimator_", None)
    if inner is None and hasattr(model, "cv") and hasattr(model, "refit"):
        inner = getattr(model, "estimator", None)
    if hasattr(model, "named_steps"):
        inner = model.steps[-1][1]
    return [model, *_layers(inner)] if hasattr(inner, "fit") else [model]


def _name(model: Any) -> str:
    return type(_layers(model)[-1]).__name__


def plain(settings: dict[str, Any]) -> str:
    """Write the settings that are plain values. Others may show an address, which varies."""
    shown = {key: str(value) for key, value in settings.items() if value is not None}
    return ", ".join(f"{key}={text}" for key, text in sorted(shown.items()) if "0x" not in text)


def _given(model: Any, prefix: str = "") -> dict[str, Any]:
    """Return the plain hyperparameters of one estimator."""
    values = {k: v for k, v in vars(model).items() if isinstance(v, str | int | float | tuple)}
    return {prefix + k: v for k, v in values.items() if "_" not in (k[0], k[-1])}


def _settings(model: Any) -> str:
    given = _given(_layers(model)[-1])
    for layer in _layers(model):
        for name, step in layer.steps[:-1] if hasattr(layer, "named_steps") else ():
            if hasattr(step, "get_params"):  # and not "passthrough"
                given.update(_given(step, f"{name}__"))
    chosen = {
        k: v for m in _layers(model) for k in _CHOSEN if (v := getattr(m, k, None)) is not None
    }
    return plain({**given, **chosen})


def _learns(model: Any) -> bool:
    """Say whether a fitted transformer holds statistics, and not only a list of categories."""
    learnt = [v for k, v in vars(model).items() if k.endswith("_") and k != "classes_"]
    return any(type(v).__name__ == "ndarray" and v.dtype.kind == "f" for v in learnt)


def _data(call: Call, first: int = 1) -> dict[str, Any]:
    return {"x": frame(call.get(first, "X", "x")), "y": frame(call.get(first + 1, "y", "Y"))}


def _fit(call: Call) -> Handling:
    model, data, folds = call.args[0], _data(call), splits.collect(call)
    options = {key.rpartition("__")[2]: value for key, value in call.keywords.items()}
    watched = options.get("eval_set") or []
    if "X_val" in options or "eval_X" in options:
        watched = [
            (
                options.get("X_val", options.get("eval_X")),
                options.get("y_val", options.get("eval_y")),
            )
        ]
    if isinstance(watched, tuple) and not isinstance(watched[0], tuple):
        watched = [watched]
    validation = [{"x": frame(x), "y": frame(y)} for x, y in watched]
    yield
    number = register(*_layers(model))
    if hasattr(model, "transform") or not data["y"]:
        call.emit(
            "transform", _name(model), model=number, fitted=True, learns=_learns(model), **data
        )
    if data["y"] and (hasattr(model, "predict") or hasattr(model, "cv_results_")):
        if hasattr(model, "best_index_"):
            data.update(folds=folds, scores=metrics.of_search(model))
        data.update(validation=validation, weights=frame(options.get("sample_weight")))
        call.emit("fit", _name(model), model=number, settings=_settings(model), **data)


def _transform(call: Call) -> Handling:
    model, data, fitted = call.args[0], _data(call), call.name.startswith("fit")
    if not data["x"]:  # an encoder of labels calls its input y
        data = {"x": data["y"]}
    out = yield
    number = register(model) if fitted else number_of(model)
    data.update(fitted=fitted, learns=_learns(model), out=frame(out))
    call.emit("transform", _name(model), model=number, **data)


def _predict(call: Call) -> Handling:
    x = frame(call.get(1, "X", "x"))
    _emit_predictions(call, call.args[0], x, (yield))


def _emit_predictions(call: Call, model: Any, x: int | None, out: Any) -> dict[str, Any]:
    names = None
    if call.name != "predict" and isinstance(out, list) and getattr(out[0], "ndim", 0) == 2:
        out = sys.modules["numpy"].hstack(out)  # a matrix for each of several labels
    elif call.name != "predict" and getattr(out, "ndim", 1) == 2:
        names = [str(label) for label in getattr(model, "classes_", ())]
    fields = {"model": number_of(model), "out": frame(out, names=names)}
    settings = None if fields["model"] else _settings(model)
    call.emit("predict", _name(model), method=call.name, x=x, settings=settings, **fields)
    return fields


def _score(call: Call) -> Handling:
    """Record `model.score(X, y)` as the prediction that it makes, and a metric of that."""
    model, data, fields = call.args[0], _data(call), {}

    def inner(prediction: Call) -> Handling:
        fields.update(_emit_predictions(prediction, model, data["x"], (yield)))

    call.inner[_predict] = inner
    value = yield
    if fields and data["y"]:
        name, sign = metrics.of_scorer(getattr(model, "scoring", None), model)
        call.emit("metric", name, y=data["y"], value=finite(sign * value), **fields)


def _fit_resample(call: Call) -> Handling:
    data = _data(call)
    out = yield
    call.emit("resample", _name(call.args[0]), out=frame(out[0]), out_y=frame(out[1]), **data)


def _resample(call: Call) -> Handling:
    out = yield
    first, second = (out, None) if len(call.args) == 1 else out[:2]
    call.emit("resample", call.name, out=frame(first), out_y=frame(second), **_data(call, 0))


_CROSS_VALIDATIONS = "cross_val_score cross_validate cross_val_predict"


def _cross_validate(call: Call) -> Handling:
    model, data, folds = call.get(0, "estimator"), _data(call), splits.collect(call)
    result = yield
    if call.name == "cross_val_predict":
        data["out"] = frame(result)
    else:
        results = result if isinstance(result, dict) else {"test_score": result}
        data["scores"] = metrics.by_fold(results, call.keywords.get("scoring"), model)
    call.emit("cv", _name(model), method=call.name, folds=folds, settings=_settings(model), **data)


_METHODS: dict[str, hooks.Handler] = {
    **dict.fromkeys(["fit", "partial_fit"], _fit),
    **dict.fromkeys(["transform", "fit_transform", "fit_predict"], _transform),
    **dict.fromkeys(["predict", "predict_proba", "decision_function"], _predict),
    "score": _score,
    "fit_resample": _fit_resample,
}
