#include "runtime/formats/protobuf/well_known.h"

#define GOOGLE_PROTOBUF "syntax = 'proto3'; package google.protobuf;"
#define GOOGLE_TYPE "syntax = 'proto3'; package google.type;"

static const struct {
    const char *path;
    const char *text;
} files[] = {
    /* The path that Confluent's Python client has also used. */
    {"confluent/types/decimal.proto", "syntax = 'proto3'; import 'confluent/type/decimal.proto';"},
    {"confluent/type/decimal.proto",
     "syntax = 'proto3'; package confluent.type;"
     "message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }"},

    {"google/protobuf/any.proto",
     GOOGLE_PROTOBUF "message Any { string type_url = 1; bytes value = 2; }"},
    {"google/protobuf/duration.proto",
     GOOGLE_PROTOBUF "message Duration { int64 seconds = 1; int32 nanos = 2; }"},
    {"google/protobuf/empty.proto", GOOGLE_PROTOBUF "message Empty {}"},
    {"google/protobuf/field_mask.proto",
     GOOGLE_PROTOBUF "message FieldMask { repeated string paths = 1; }"},
    {"google/protobuf/source_context.proto",
     GOOGLE_PROTOBUF "message SourceContext { string file_name = 1; }"},
    {"google/protobuf/struct.proto",
     GOOGLE_PROTOBUF "message Struct { map<string, Value> fields = 1; }"
                     "message Value { oneof kind { NullValue null_value = 1;"
                     "  double number_value = 2; string string_value = 3; bool bool_value = 4;"
                     "  Struct struct_value = 5; ListValue list_value = 6; } }"
                     "message ListValue { repeated Value values = 1; }"
                     "enum NullValue { NULL_VALUE = 0; }"},
    {"google/protobuf/timestamp.proto",
     GOOGLE_PROTOBUF "message Timestamp { int64 seconds = 1; int32 nanos = 2; }"},
    {"google/protobuf/wrappers.proto", GOOGLE_PROTOBUF "message DoubleValue { double value = 1; }"
                                                       "message FloatValue { float value = 1; }"
                                                       "message Int64Value { int64 value = 1; }"
                                                       "message UInt64Value { uint64 value = 1; }"
                                                       "message Int32Value { int32 value = 1; }"
                                                       "message UInt32Value { uint32 value = 1; }"
                                                       "message BoolValue { bool value = 1; }"
                                                       "message StringValue { string value = 1; }"
                                                       "message BytesValue { bytes value = 1; }"},

    {"google/type/calendar_period.proto",
     GOOGLE_TYPE "enum CalendarPeriod { CALENDAR_PERIOD_UNSPECIFIED = 0; DAY = 1; WEEK = 2;"
                 "  FORTNIGHT = 3; MONTH = 4; QUARTER = 5; HALF = 6; YEAR = 7; }"},
    {"google/type/color.proto",
     GOOGLE_TYPE "import 'google/protobuf/wrappers.proto';"
                 "message Color { float red = 1; float green = 2; float blue = 3;"
                 "  google.protobuf.FloatValue alpha = 4; }"},
    {"google/type/date.proto",
     GOOGLE_TYPE "message Date { int32 year = 1; int32 month = 2; int32 day = 3; }"},
    {"google/type/datetime.proto",
     GOOGLE_TYPE "import 'google/protobuf/duration.proto';"
                 "message DateTime { int32 year = 1; int32 month = 2; int32 day = 3;"
                 "  int32 hours = 4; int32 minutes = 5; int32 seconds = 6; int32 nanos = 7;"
                 "  oneof time_offset { google.protobuf.Duration utc_offset = 8;"
                 "    TimeZone time_zone = 9; } }"
                 "message TimeZone { string id = 1; string version = 2; }"},
    {"google/type/dayofweek.proto",
     GOOGLE_TYPE "enum DayOfWeek { DAY_OF_WEEK_UNSPECIFIED = 0; MONDAY = 1; TUESDAY = 2;"
                 "  WEDNESDAY = 3; THURSDAY = 4; FRIDAY = 5; SATURDAY = 6; SUNDAY = 7; }"},
    {"google/type/decimal.proto", GOOGLE_TYPE "message Decimal { string value = 1; }"},
    {"google/type/expr.proto", GOOGLE_TYPE "message Expr { string expression = 1; string title = 2;"
                                           "  string description = 3; string location = 4; }"},
    {"google/type/fraction.proto",
     GOOGLE_TYPE "message Fraction { int64 numerator = 1; int64 denominator = 2; }"},
    {"google/type/interval.proto",
     GOOGLE_TYPE "import 'google/protobuf/timestamp.proto';"
                 "message Interval { google.protobuf.Timestamp start_time = 1;"
                 "  google.protobuf.Timestamp end_time = 2; }"},
    {"google/type/latlng.proto",
     GOOGLE_TYPE "message LatLng { double latitude = 1; double longitude = 2; }"},
    {"google/type/localized_text.proto",
     GOOGLE_TYPE "message LocalizedText { string text = 1; string language_code = 2; }"},
    {"google/type/money.proto",
     GOOGLE_TYPE "message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }"},
    {"google/type/month.proto",
     GOOGLE_TYPE "enum Month { MONTH_UNSPECIFIED = 0; JANUARY = 1; FEBRUARY = 2; MARCH = 3;"
                 "  APRIL = 4; MAY = 5; JUNE = 6; JULY = 7; AUGUST = 8; SEPTEMBER = 9;"
                 "  OCTOBER = 10; NOVEMBER = 11; DECEMBER = 12; }"},
    {"google/type/phone_number.proto",
     GOOGLE_TYPE "message PhoneNumber {"
                 "  message ShortCode { string region_code = 1; string number = 2; }"
                 "  oneof kind { string e164_number = 1; ShortCode short_code = 2; }"
                 "  string extension = 3; }"},
    {"google/type/postal_address.proto",
     GOOGLE_TYPE "message PostalAddress { int32 revision = 1; string region_code = 2;"
                 "  string language_code = 3; string postal_code = 4; string sorting_code = 5;"
                 "  string administrative_area = 6; string locality = 7; string sublocality = 8;"
                 "  repeated string address_lines = 9; repeated string recipients = 10;"
                 "  string organization = 11; }"},
    {"google/type/quaternion.proto",
     GOOGLE_TYPE "message Quaternion { double x = 1; double y = 2; double z = 3; double w = 4; }"},
    {"google/type/timeofday.proto",
     GOOGLE_TYPE "message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3;"
                 "  int32 nanos = 4; }"},
};

const char *proto_well_known_file(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (strcmp(files[i].path, path) == 0)
            return files[i].text;
    }
    /* Clients register no file from these folders. The rest there serve options and reflection. */
    static const char *const folders[] = {"confluent/", "google/protobuf/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (strncmp(path, folders[i], strlen(folders[i])) == 0)
            return "syntax = 'proto3';";
    }
    return NULL;
}

typedef struct KnownMessage {
    const char *full_name;
    ProtoMeaning meaning;
    ProtoType field_types[5]; /* Ends with PROTO_NAMED. */
} KnownMessage;

static const KnownMessage known_messages[] = {
    {"google.protobuf.DoubleValue", PROTO_WRAPPER, {PROTO_DOUBLE}},
    {"google.protobuf.FloatValue", PROTO_WRAPPER, {PROTO_FLOAT}},
    {"google.protobuf.Int64Value", PROTO_WRAPPER, {PROTO_INT64}},
    {"google.protobuf.UInt64Value", PROTO_WRAPPER, {PROTO_UINT64}},
    {"google.protobuf.Int32Value", PROTO_WRAPPER, {PROTO_INT32}},
    {"google.protobuf.UInt32Value", PROTO_WRAPPER, {PROTO_UINT32}},
    {"google.protobuf.BoolValue", PROTO_WRAPPER, {PROTO_BOOL}},
    {"google.protobuf.StringValue", PROTO_WRAPPER, {PROTO_STRING}},
    {"google.protobuf.BytesValue", PROTO_WRAPPER, {PROTO_BYTES}},
    {"google.protobuf.Timestamp", PROTO_TIMESTAMP, {PROTO_INT64, PROTO_INT32}},
    {"google.type.Date", PROTO_DATE, {PROTO_INT32, PROTO_INT32, PROTO_INT32}},
    {"google.type.TimeOfDay",
     PROTO_TIME_OF_DAY,
     {PROTO_INT32, PROTO_INT32, PROTO_INT32, PROTO_INT32}},
    {"confluent.type.Decimal", PROTO_DECIMAL, {PROTO_BYTES, PROTO_UINT32, PROTO_INT32}},
};

static bool has_known_fields(const ProtoMessage *message, const KnownMessage *known)
{
    size_t i = 0;
    for (; i < message->fields.count && known->field_types[i] != PROTO_NAMED; i++) {
        const ProtoField *field = &message->fields.items[i];
        if (field->type != known->field_types[i] || field->number != i + 1 ||
            proto_field_has_presence(field))
            return false;
    }
    return i == message->fields.count && known->field_types[i] == PROTO_NAMED;
}

ProtoMeaning proto_meaning_of(const ProtoMessage *message)
{
    for (size_t i = 0; i < COUNT_OF(known_messages); i++) {
        const KnownMessage *known = &known_messages[i];
        if (strcmp(known->full_name, message->full_name) == 0 && has_known_fields(message, known))
            return known->meaning;
    }
    return PROTO_PLAIN;
}
