import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;

/**
 * The workloads in Kafka Streams, with RocksDB.
 *
 * <p>Arguments: BOOTSTRAP WORKLOAD INPUT SINK THREADS COMMIT_INTERVAL_MS STATE_FOLDER WARM_UP_SINK.
 *
 * <p>It first runs the workload as another application, so that classes are loaded and the hot
 * code is compiled. It then prints "warm", waits for a byte on standard input, runs the workload
 * until all input is committed, and closes. Last it prints the clock ticks of CPU that the JIT
 * compiler took meanwhile, which count as warm-up too.
 */
public final class StreamsPeer {
    private static final long WARM_UP_RECORDS = 2_000_000;
    private static final long PROGRESS_POLL_MS = 100;
    private static final byte[] NO_COLUMNS = {};
    private static final ObjectMapper INPUT_MAPPER = new ObjectMapper();
    private static final ObjectMapper OUTPUT_MAPPER = new ObjectMapper()
            .setPropertyNamingStrategy(PropertyNamingStrategies.UPPER_SNAKE_CASE);

    /** Only the fields that the workloads use, so that Jackson skips the rest as weir does. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    public static final class Bid {
        public long auction;
        public long price;
    }

    public record BidCount(long bids) {}

    private final String workload;
    private final String input;
    private final Properties settings = new Properties();

    private StreamsPeer(String[] args) {
        workload = args[1];
        input = args[2];
        settings.put("bootstrap.servers", args[0]);
        settings.put("num.stream.threads", args[4]);
        settings.put("commit.interval.ms", args[5]);
        settings.put("state.dir", args[6]);
        settings.put("processing.guarantee", "at_least_once");
        settings.put("topology.optimization", "all");
        settings.put("statestore.cache.max.bytes", 64 * 1024 * 1024);
        settings.put("producer.batch.size", 256 * 1024);
        settings.put("producer.compression.type", "none");
        // The first thread to join learns of the second by heartbeat; this spares it a long wait.
        settings.put("consumer.heartbeat.interval.ms", 200);
    }

    public static void main(String[] args) throws Exception {
        StreamsPeer peer = new StreamsPeer(args);
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", args[0]))) {
            peer.run(admin, args[7], WARM_UP_RECORDS);
            System.gc();
            System.out.println("warm");
            if (System.in.read() >= 0) {
                long ticksBefore = compilerTicks();
                peer.run(admin, args[3], Long.MAX_VALUE);
                System.out.println(compilerTicks() - ticksBefore);
            }
        }
    }

    /** The user and system time of the JIT's threads. The JMX figure is wall time instead. */
    private static long compilerTicks() throws IOException {
        long ticks = 0;
        for (File thread : new File("/proc/self/task").listFiles()) {
            try {
                String[] stat = Files.readString(thread.toPath().resolve("stat")).split("\\) ");
                if (stat[0].contains("CompilerThre")) {
                    String[] fields = stat[1].split(" ");
                    ticks += Long.parseLong(fields[11]) + Long.parseLong(fields[12]);
                }
            } catch (IOException e) {
                if (thread.exists()) {
                    throw e;
                }
            }
        }
        return ticks;
    }

    private Topology topology(String sink) {
        StreamsBuilder builder = new StreamsBuilder();
        KStream<byte[], Bid> bids = builder.stream(
                input, Consumed.with(Serdes.ByteArray(), json(INPUT_MAPPER, Bid.class)));
        switch (workload) {
            case "q2" -> bids
                    .filter((key, bid) -> bid.auction % 123 == 0)
                    .to(sink, Produced.with(Serdes.ByteArray(), json(OUTPUT_MAPPER, Bid.class)));
            case "count" -> bids
                    .map((key, bid) -> KeyValue.pair(bid.auction, NO_COLUMNS))
                    .groupByKey(Grouped.with("by-auction", Serdes.Long(), Serdes.ByteArray()))
                    .count(Materialized.as("bids"))
                    .toStream()
                    .mapValues(count -> new BidCount(count))
                    .to(sink, Produced.with(Serdes.Long(), json(OUTPUT_MAPPER, BidCount.class)));
            default -> throw new IllegalArgumentException("unknown workload " + workload);
        }
        return builder.build(settings);
    }

    private void run(Admin admin, String sink, long recordLimit) throws Exception {
        String application = "streams-" + sink;
        settings.put("application.id", application);
        try (KafkaStreams streams = new KafkaStreams(topology(sink), settings)) {
            streams.start();
            awaitCommitted(admin, streams, application, input, recordLimit);
            // Committed input is already in the repartition topics, so their ends are final.
            for (String topic : admin.listTopics().names().get()) {
                if (topic.startsWith(application + "-") && topic.endsWith("-repartition")) {
                    awaitCommitted(admin, streams, application, topic, recordLimit);
                }
            }
        }
    }

    private static void awaitCommitted(Admin admin, KafkaStreams streams, String application,
            String topic, long recordLimit) throws Exception {
        long wanted = Math.min(recordLimit, recordCount(admin, topic));
        while (committedCount(admin, application, topic) < wanted) {
            if (!streams.state().isRunningOrRebalancing()) {
                throw new IllegalStateException("Kafka Streams is in state " + streams.state());
            }
            Thread.sleep(PROGRESS_POLL_MS);
        }
    }

    private static long recordCount(Admin admin, String topic) throws Exception {
        Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
        admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic).partitions().forEach(
                info -> ends.put(new TopicPartition(topic, info.partition()), OffsetSpec.latest()));
        return admin.listOffsets(ends).all().get().values().stream()
                .mapToLong(end -> end.offset()).sum();
    }

    private static long committedCount(Admin admin, String group, String topic) throws Exception {
        Map<TopicPartition, OffsetAndMetadata> committed =
                admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get();
        return committed.entrySet().stream()
                .filter(entry -> entry.getKey().topic().equals(topic))
                .mapToLong(entry -> entry.getValue().offset()).sum();
    }

    private static <T> Serde<T> json(ObjectMapper mapper, Class<T> type) {
        ObjectReader reader = mapper.readerFor(type);
        ObjectWriter writer = mapper.writerFor(type);
        return Serdes.serdeFrom(
                (topic, value) -> {
                    try {
                        return writer.writeValueAsBytes(value);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                (topic, bytes) -> {
                    try {
                        return reader.<T>readValue(bytes);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
    }
}
