import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.WindowStore;

/**
 * Kafka Streams' own answers, from its test driver, which needs no broker and emits every update.
 *
 * <p>Each line of input is a JSON object with a "topology", its options, and "records". A record
 * has a "topic", a "timestamp", and a text "key" and "value", which may be null. The answer is one
 * line: an array of what the topology emitted, each with a "key", a "value" and a "timestamp".
 */
public final class StreamsReference {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Serde<String> TEXT = Serdes.String();

    private record Output(Object key, Object value, long timestamp) {}

    private record WindowedKey(String key, long start, long end) {}

    public static void main(String[] args) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            System.out.println(JSON.writeValueAsString(run(JSON.readTree(line), args[0])));
        }
    }

    private static KStream<?, ?> build(StreamsBuilder builder, JsonNode request) {
        String topology = request.get("topology").asText();
        return switch (topology) {
            case "sliding" -> sliding(builder, request);
            case "global" -> global(builder, request);
            default -> throw new IllegalArgumentException("unknown topology " + topology);
        };
    }

    /** Joins the values of topic "in" with commas, in windows of "size_ms" and "grace_ms". */
    private static KStream<?, ?> sliding(StreamsBuilder builder, JsonNode request) {
        var windows = SlidingWindows.ofTimeDifferenceAndGrace(
                Duration.ofMillis(request.get("size_ms").asLong()),
                Duration.ofMillis(request.get("grace_ms").asLong()));
        // With the least retention, a leap in time can expire a window before it is emitted.
        var store = Materialized.<String, String, WindowStore<Bytes, byte[]>>as(
                Materialized.StoreType.IN_MEMORY).withValueSerde(TEXT).withRetention(Duration.ofDays(1));
        return builder.stream("in", Consumed.with(TEXT, TEXT))
                .groupByKey()
                .windowedBy(windows)
                .emitStrategy(request.get("final").asBoolean()
                        ? EmitStrategy.onWindowClose() : EmitStrategy.onWindowUpdate())
                .aggregate(() -> "", (key, value, all) -> all.isEmpty() ? value : all + "," + value, store)
                .toStream((key, all) -> new WindowedKey(key.key(), key.window().start(), key.window().end()));
    }

    /** Joins topic "stream" with the global table "table", by what follows a value's colon. */
    private static KStream<?, ?> global(StreamsBuilder builder, JsonNode request) {
        var table = builder.globalTable("table", Consumed.with(TEXT, TEXT));
        var stream = builder.stream("stream", Consumed.with(TEXT, TEXT));
        KeyValueMapper<String, String, String> code =
                (key, value) -> value != null && value.contains(":") ? value.split(":")[1] : null;
        ValueJoiner<String, String, String> both = (left, right) -> left + "+" + right;
        return request.get("left").asBoolean()
                ? stream.leftJoin(table, code, both) : stream.join(table, code, both);
    }

    private static <K, V> void collect(KStream<K, V> stream, List<Output> outputs) {
        stream.process(() -> new Processor<K, V, Void, Void>() {
            @Override
            public void process(Record<K, V> record) {
                outputs.add(new Output(record.key(), record.value(), record.timestamp()));
            }
        });
    }

    private static List<Output> run(JsonNode request, String stateFolder) {
        List<Output> outputs = new ArrayList<>();
        StreamsBuilder builder = new StreamsBuilder();
        collect(build(builder, request), outputs);

        Properties settings = new Properties();
        settings.put("state.dir", stateFolder);
        settings.put("statestore.cache.max.bytes", 0);
        settings.put(StreamsConfig.InternalConfig.EMIT_INTERVAL_MS_KSTREAMS_WINDOWED_AGGREGATION, 0L);
        try (var driver = new TopologyTestDriver(builder.build(), settings)) {
            Map<String, TestInputTopic<String, String>> topics = new HashMap<>();
            for (JsonNode record : request.get("records")) {
                topics.computeIfAbsent(record.get("topic").asText(),
                                name -> driver.createInputTopic(name, TEXT.serializer(), TEXT.serializer()))
                        .pipeInput(record.get("key").textValue(), record.get("value").textValue(),
                                record.get("timestamp").asLong());
            }
        }
        return outputs;
    }
}
