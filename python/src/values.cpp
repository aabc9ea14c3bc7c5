#include "values.hpp"

#include <datetime.h>

#include <chrono>

#include "calls.hpp"
#include "faro/core/error.hpp"
#include "frame/logical/plan.hpp"
#include "frame/text/decimals.hpp"

namespace faro::python {
namespace {

using namespace std::chrono;
using detail::fail;

void needDatetime() {
  if (PyDateTimeAPI == nullptr) PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) throwPythonError();
}

year_month_day dateAt(days since1970) {
  if (since1970 < sys_days(1y / 1 / 1).time_since_epoch() || since1970 > sys_days(9999y / 12 / 31).time_since_epoch())
    fail("Python's dates have only the years 1 to 9999: cast the column to a string, or use toArrow");
  return sys_days(since1970);
}

nb::object datetimeOf(microseconds since1970, bool hasTime) {
  needDatetime();
  const year_month_day date = dateAt(floor<days>(since1970));
  const auto [y, m, d] =
      std::array{int{date.year()}, static_cast<int>(unsigned{date.month()}), static_cast<int>(unsigned{date.day()})};
  if (!hasTime) return checked(PyDate_FromDate(y, m, d));
  const hh_mm_ss time(since1970 - floor<days>(since1970));
  return checked(PyDateTime_FromDateAndTime(y, m, d, time.hours().count(), time.minutes().count(),
                                            time.seconds().count(), time.subseconds().count()));
}

nb::object timedeltaOf(microseconds length) {
  needDatetime();
  const hh_mm_ss rest(length - floor<days>(length));
  return checked(PyDelta_FromDSU(floor<days>(length).count(), floor<seconds>(rest.to_duration()).count(),
                                 rest.subseconds().count()));
}

days daysIn(PyObject* date) {
  return sys_days(std::chrono::year(PyDateTime_GET_YEAR(date)) / PyDateTime_GET_MONTH(date) / PyDateTime_GET_DAY(date))
      .time_since_epoch();
}

microseconds lengthOf(PyObject* delta) {
  if (std::abs(PyDateTime_DELTA_GET_DAYS(delta)) >= floor<days>(microseconds::max()).count())
    fail("an interval cannot be as long as {}", bytesIn(nb::str(delta)));
  return days(PyDateTime_DELTA_GET_DAYS(delta)) + seconds(PyDateTime_DELTA_GET_SECONDS(delta)) +
         microseconds(PyDateTime_DELTA_GET_MICROSECONDS(delta));
}

Timestamp timestampIn(PyObject* time) {
  microseconds total = daysIn(time) + hours(PyDateTime_DATE_GET_HOUR(time)) +
                       minutes(PyDateTime_DATE_GET_MINUTE(time)) + seconds(PyDateTime_DATE_GET_SECOND(time)) +
                       microseconds(PyDateTime_DATE_GET_MICROSECOND(time));
  if (PyDateTime_DATE_GET_TZINFO(time) != Py_None) total -= lengthOf(nb::handle(time).attr("utcoffset")().ptr());
  return {total.count()};
}

Value integerIn(nb::handle object) {
  if (std::int64_t small = 0; nb::try_cast(object, small)) return small;
  if (std::uint64_t large = 0; nb::try_cast(object, large)) return Unsigned{large};
  fail("the integer {} does not fit in 64 bits", bytesIn(nb::str(object)));
}

/// For the rarer types, which Python takes apart.
Value otherValueOf(nb::handle object) {
  const nb::object parts = helperNamed("plain_value")(object);
  const std::string kind = bytesIn(parts[0]);
  if (kind == "time") return Time{nb::cast<std::int64_t>(parts[1])};
  if (kind == "nanoseconds") return NanoTimestamp{nb::cast<std::int64_t>(parts[1])};
  if (kind == "decimal")
    return Decimal{nb::cast<std::int64_t>(parts[1]), nb::cast<std::uint64_t>(parts[2]), nb::cast<int>(parts[3])};
  return valueOf(parts[1]);
}

/// The narrowest type that holds both.
Type widened(Type a, Type b) {
  if (a == b) return a;
  if (isList(a) && isList(b)) return listTypeOf(widened(elementTypeOf(a), elementTypeOf(b)));
  if (isDecimal(a) && isDecimal(b)) return decimalType(kMaxDecimalDigits, std::max(scaleOf(a), scaleOf(b)));
  for (const auto& [narrow, wide] : {std::pair(a, b), std::pair(b, a)}) {
    if (narrow == Type::int64 && (wide == Type::float64 || wide == Type::uint64 || isDecimal(wide))) return wide;
    if (narrow == Type::timestamp && wide == Type::nanoTimestamp) return wide;
  }
  fail("one column cannot hold both a {} and a {}", nameOf(a), nameOf(b));
}

/// Nothing for a null, or for a list of nothing else.
std::optional<Type> evidentTypeOf(const Value& value) {
  const auto* list = std::get_if<List>(&value);
  if (value.index() == 0 || (list != nullptr && std::ranges::all_of(list->items, std::logical_not(), &Value::index)))
    return std::nullopt;
  // Later rows may need more digits.
  return isDecimal(typeOf(value)) ? decimalType(kMaxDecimalDigits, scaleOf(typeOf(value))) : typeOf(value);
}

void widenFor(std::optional<Type>& type, const Value& value) {
  if (const std::optional<Type> own = evidentTypeOf(value)) type = widened(type.value_or(*own), *own);
}

std::optional<Decimal> rescaled(Decimal number, Type type) {
  Int128 digits = number.unscaled();
  for (; number.scale > scaleOf(type) && digits % 10 == 0; --number.scale) digits /= 10;
  const int shift = scaleOf(type) - number.scale;
  if (shift < 0 || shift > precisionOf(type) || !detail::hasAtMostDigits(digits, precisionOf(type) - shift))
    return std::nullopt;
  return Decimal::of(digits * detail::kPowersOfTen[shift], scaleOf(type));
}

Value converted(Type type, Value value) {
  if (value.index() == 0) return value;
  const auto* whole = std::get_if<std::int64_t>(&value);
  if (auto* list = std::get_if<List>(&value); list != nullptr && isList(type)) {
    list->element = elementTypeOf(type);
    for (Value& item : list->items) item = converted(list->element, std::move(item));
  } else if (isDecimal(type) && (whole != nullptr || std::holds_alternative<Decimal>(value))) {
    if (const auto exact = rescaled(whole != nullptr ? Decimal::of(*whole, 0) : std::get<Decimal>(value), type))
      return *exact;
  } else if (whole != nullptr) {
    if (type == Type::uint64 && *whole >= 0) return value;
    const auto real = static_cast<double>(*whole);
    if (type == Type::float64 && static_cast<Int128>(real) == *whole) return real;
  } else if (const auto* time = std::get_if<Timestamp>(&value); time != nullptr && type == Type::nanoTimestamp) {
    if (NanoTimestamp fine; !__builtin_mul_overflow(time->microseconds, 1000, &fine.nanoseconds)) return fine;
  }
  if (typeOf(value) != type)
    fail("a column of type {} cannot hold the {} {:.200}", nameOf(type), nameOf(typeOf(value)), toString(value));
  return value;
}

List listIn(nb::handle items) {
  List list;
  std::optional<Type> element;
  for (const nb::handle item : items) {
    if (PyList_Check(item.ptr()) || PyTuple_Check(item.ptr())) fail("a column's lists cannot hold lists");
    widenFor(element, list.items.emplace_back(valueOf(item)));
  }
  if (element && isList(*element)) fail("a column's lists cannot hold lists");
  return std::get<List>(converted(listTypeOf(element.value_or(Type::string)), std::move(list)));
}

}  // namespace

nb::object toPython(const Value& value) {
  return std::visit(
      detail::Overloaded{
          [](std::monostate) -> nb::object { return nb::none(); }, [](const std::string& text) { return strOf(text); },
          [](Unsigned large) { return nb::cast(large.value); },
          [](const Binary& binary) -> nb::object { return nb::bytes(binary.bytes.data(), binary.bytes.size()); },
          [](Date date) { return datetimeOf(days(date.days), false); },
          [](Timestamp time) { return datetimeOf(microseconds(time.microseconds), true); },
          [](Interval length) { return timedeltaOf(microseconds(length.microseconds)); },
          [](Time time) { return helperNamed("time_of")(nb::int_(time.nanoseconds)); },
          [](NanoTimestamp time) { return helperNamed("datetime_of")(nb::int_(time.nanoseconds)); },
          [](Decimal number) { return helperNamed("Decimal")(strOf(toString(number))); },
          [](const List& list) -> nb::object { return nb::list(tupleOf(list.items)); },
          [](auto number) { return nb::cast(number); }},
      value);
}

nb::object tupleOf(const Row& row) {
  nb::object tuple = checked(PyTuple_New(std::ssize(row)));
  for (Py_ssize_t i = 0; const Value& value : row) PyTuple_SET_ITEM(tuple.ptr(), i++, toPython(value).release().ptr());
  return tuple;
}

Value valueOf(nb::handle object) {
  PyObject* const given = object.ptr();
  if (given == Py_None) return {};
  if (PyBool_Check(given)) return given == Py_True;
  if (PyLong_Check(given)) return integerIn(object);
  if (PyFloat_Check(given)) return PyFloat_AS_DOUBLE(given);
  if (PyUnicode_Check(given)) {
    Py_ssize_t size = 0;
    const char* const text = PyUnicode_AsUTF8AndSize(given, &size);
    if (text == nullptr) throwPythonError();
    return std::string(text, size);
  }
  if (PyBytes_Check(given)) return Binary{std::string(PyBytes_AS_STRING(given), PyBytes_GET_SIZE(given))};
  if (PyList_Check(given) || PyTuple_CheckExact(given)) return listIn(object);
  needDatetime();
  if (PyDateTime_CheckExact(given)) return timestampIn(given);
  if (PyDate_CheckExact(given)) return Date{static_cast<std::int32_t>(daysIn(given).count())};
  if (PyDelta_CheckExact(given)) return Interval{lengthOf(given).count()};
  return otherValueOf(object);
}

Value valueAs(Type type, nb::handle object) { return converted(type, valueOf(object)); }

std::optional<Type> typeOfAll(nb::handle objects) {
  std::optional<Type> type;
  bool hasLists = false;
  for (const nb::handle object : objects) {
    const Value value = valueOf(object);
    widenFor(type, value);
    hasLists |= std::holds_alternative<List>(value);
  }
  return !type && hasLists ? listTypeOf(Type::string) : type;
}

}  // namespace faro::python
