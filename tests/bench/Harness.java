import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The benchmark's work on topics. Arguments: BOOTSTRAP REGISTRY PARTITIONS. It answers each line of
 * standard input with a line:
 *
 * <pre>
 * topics                                  the names of all topics
 * create TOPIC                            creates an empty topic
 * delete TOPIC...                         deletes them
 * fill TOPIC KIND RECORDS KEYS            writes the generator's events
 * count TOPIC                             the sum of its end offsets
 * digest TOPIC stream|table WINDOW_BYTES  its record count, row count and content hash
 * probe INPUT OUTPUT RATE SECONDS         the median, p99 and longest delay between them, in ms
 * </pre>
 */
public final class Harness {
    private final String bootstrap;
    private final String registry;
    private final int partitions;

    private Harness(String[] args) {
        bootstrap = args[0];
        registry = args[1];
        partitions = Integer.parseInt(args[2]);
    }

    public static void main(String[] args) throws Exception {
        Harness harness = new Harness(args);
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in));
        try (Admin admin = Admin.create(harness.settings(Map.of()))) {
            for (String line = commands.readLine(); line != null; line = commands.readLine()) {
                System.out.println(harness.answer(admin, line.split(" ")));
            }
        }
    }

    private Object answer(Admin admin, String[] words) throws Exception {
        switch (words[0]) {
            case "topics":
                return String.join(" ", admin.listTopics().names().get());
            case "create":
                NewTopic topic = new NewTopic(words[1], partitions, (short) 1);
                return admin.createTopics(List.of(topic)).all().get();
            case "delete":
                return admin.deleteTopics(List.of(words).subList(1, words.length)).all().get();
            case "fill":
                var events = Generator.of(words[2], Long.parseLong(words[4]), registry);
                return fill(words[1], events, Long.parseLong(words[3]));
            case "count":
                return count(words[1]);
            case "digest":
                int windowBytes = Integer.parseInt(words[3]);
                return read(words[1], new Digest(words[2].equals("table"), windowBytes, registry));
            case "probe":
                int rate = Integer.parseInt(words[3]);
                return probe(words[1], words[2], rate, Integer.parseInt(words[4]));
            default:
                throw new IllegalArgumentException("unknown command " + words[0]);
        }
    }

    /** Keyed events are placed by the usual hash, and the others in turn. */
    private long fill(String topic, LongFunction<Generator.Event> events, long records)
            throws Exception {
        AtomicReference<Exception> failure = new AtomicReference<>();
        try (var producer = producer(Map.of("batch.size", 256 * 1024, "linger.ms", 1000))) {
            for (long i = 0; i < records && failure.get() == null; i++) {
                Generator.Event event = events.apply(i);
                Integer partition = event.key() == null ? (int) (i % partitions) : null;
                var record = new ProducerRecord<>(
                        topic, partition, event.timeMs(), event.key(), event.value());
                producer.send(record, (metadata, error) -> failure.compareAndSet(null, error));
            }
        }
        if (failure.get() != null) {
            throw failure.get();
        }
        return records;
    }

    private long count(String topic) {
        try (var consumer = consumer(topic)) {
            return consumer.endOffsets(consumer.assignment()).values().stream()
                    .mapToLong(Long::longValue).sum();
        }
    }

    private Digest read(String topic, Digest digest) throws IOException {
        try (var consumer = consumer(topic)) {
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
            while (ends.keySet().stream().anyMatch(p -> consumer.position(p) < ends.get(p))) {
                for (var record : consumer.poll(Duration.ofMillis(100))) {
                    digest.add(record.key(), record.value());
                }
            }
        }
        return digest;
    }

    private String probe(String input, String output, int rate, int seconds) throws IOException {
        try (var producer = producer(Map.of("linger.ms", 0)); var consumer = consumer(output)) {
            return new LatencyProbe(rate, seconds).run(producer, input, consumer);
        }
    }

    private KafkaProducer<byte[], byte[]> producer(Map<String, Object> batching) {
        Map<String, Object> own = settings(batching);
        // A new partition may refuse the first batch and take the second, which wedges a producer.
        own.put("max.in.flight.requests.per.connection", 1);
        return new KafkaProducer<>(own, new ByteArraySerializer(), new ByteArraySerializer());
    }

    private KafkaConsumer<byte[], byte[]> consumer(String topic) {
        var consumer = new KafkaConsumer<>(
                settings(Map.of("auto.offset.reset", "earliest", "isolation.level", "read_committed")),
                new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumer.assign(
                IntStream.range(0, partitions).mapToObj(p -> new TopicPartition(topic, p)).toList());
        return consumer;
    }

    private Map<String, Object> settings(Map<String, Object> own) {
        Map<String, Object> settings = new HashMap<>(own);
        settings.put("bootstrap.servers", bootstrap);
        return settings;
    }
}
