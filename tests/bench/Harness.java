import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The benchmark's untimed work. The first argument is the bootstrap address, and the rest one of:
 *
 * <pre>
 * load TOPIC PARTITIONS RECORDS   fills the topic with bids, unless it already holds them
 * create TOPIC PARTITIONS         creates an empty topic
 * reset TOPIC PARTITIONS          does so after deleting every topic not named input-*
 * digest TOPIC stream|table       prints the topic's record count, row count and content hash
 * </pre>
 */
public final class Harness {
    private static final String INPUT_PREFIX = "input-";
    private static final ObjectReader SORTED_FIELDS = new ObjectMapper().readerFor(TreeMap.class);

    private final Map<String, Object> settings;

    private Harness(String bootstrap) {
        settings = Map.of("bootstrap.servers", bootstrap);
    }

    public static void main(String[] args) throws Exception {
        Harness harness = new Harness(args[0]);
        String topic = args[2];
        switch (args[1]) {
            case "load" -> harness.load(topic, Integer.parseInt(args[3]), Long.parseLong(args[4]));
            case "create" -> harness.create(topic, Integer.parseInt(args[3]));
            case "reset" -> harness.reset(topic, Integer.parseInt(args[3]));
            case "digest" -> harness.digest(topic, args[3].equals("table"));
            default -> throw new IllegalArgumentException("unknown command " + args[1]);
        }
    }

    private void load(String topic, int partitions, long records) throws Exception {
        try (Admin admin = Admin.create(settings); var consumer = consumer()) {
            if (!admin.listTopics().names().get().contains(topic)) {
                create(topic, partitions);
                produceBids(topic, partitions, records);
            }
            long held = consumer.endOffsets(partitionsOf(consumer, topic)).values().stream()
                    .mapToLong(Long::longValue).sum();
            if (held != records) {
                throw new IOException(topic + " holds " + held + " records, not " + records);
            }
        }
    }

    private void produceBids(String topic, int partitions, long records) throws Exception {
        Map<String, Object> tuned = new HashMap<>(settings);
        tuned.putAll(Map.of("batch.size", 256 * 1024, "linger.ms", 1000));
        // A new partition may refuse the first batch and take the second, which wedges a producer.
        tuned.put("max.in.flight.requests.per.connection", 1);
        AtomicReference<Exception> failure = new AtomicReference<>();
        Bids bids = new Bids();
        try (var producer =
                new KafkaProducer<>(tuned, new ByteArraySerializer(), new ByteArraySerializer())) {
            for (long i = 0; i < records && failure.get() == null; i++) {
                var record = new ProducerRecord<byte[], byte[]>(
                        topic, (int) (i % partitions), Bids.timeMs(i), null, bids.json(i));
                producer.send(record, (metadata, error) -> failure.compareAndSet(null, error));
            }
        }
        if (failure.get() != null) {
            throw failure.get();
        }
    }

    private void create(String topic, int partitions) throws Exception {
        try (Admin admin = Admin.create(settings)) {
            admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get();
        }
    }

    private void reset(String topic, int partitions) throws Exception {
        try (Admin admin = Admin.create(settings)) {
            List<String> leftovers = admin.listTopics().names().get().stream()
                    .filter(name -> !name.startsWith(INPUT_PREFIX)).toList();
            admin.deleteTopics(leftovers).all().get();
        }
        create(topic, partitions);
    }

    /** A stream's rows are its records; a table's are the last of each key. Order is ignored. */
    private void digest(String topic, boolean isTable) throws Exception {
        MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
        Map<ByteBuffer, Long> latest = new HashMap<>();
        long records = 0;
        long sum = 0;
        try (var consumer = consumer()) {
            consumer.assign(partitionsOf(consumer, topic));
            Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
            while (ends.keySet().stream().anyMatch(p -> consumer.position(p) < ends.get(p))) {
                for (var record : consumer.poll(Duration.ofMillis(100))) {
                    long hash = hash(sha256, record);
                    Long older = isTable ? latest.put(ByteBuffer.wrap(record.key()), hash) : null;
                    sum += hash - (older == null ? 0 : older);
                    records++;
                }
            }
        }
        System.out.printf("%d %d %016x%n", records, isTable ? latest.size() : records, sum);
    }

    private static long hash(MessageDigest sha256, ConsumerRecord<byte[], byte[]> record)
            throws IOException {
        Map<?, ?> fields = SORTED_FIELDS.readValue(record.value());
        String row = Arrays.toString(record.key()) + fields;
        return ByteBuffer.wrap(sha256.digest(row.getBytes(StandardCharsets.UTF_8))).getLong();
    }

    private KafkaConsumer<byte[], byte[]> consumer() {
        Map<String, Object> own = new HashMap<>(settings);
        own.putAll(Map.of("auto.offset.reset", "earliest", "isolation.level", "read_committed"));
        return new KafkaConsumer<>(own, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    private static List<TopicPartition> partitionsOf(KafkaConsumer<?, ?> consumer, String topic) {
        return consumer.partitionsFor(topic).stream()
                .map(info -> new TopicPartition(topic, info.partition())).toList();
    }

    /**
     * Bids in the manner of Nexmark: 3 auctions open and 1 person joins for every 46 bids, and a
     * few hot auctions and bidders take most of them. The seed makes every load the same.
     */
    private static final class Bids {
        private static final long SEED = 20250101;
        private static final long START_MS = 1_735_689_600_000L;
        private static final int BIDS_PER_MS = 10;
        private static final int FIRST_ID = 1000;
        private static final int OPEN_AUCTIONS = 100;
        private static final int ACTIVE_BIDDERS = 1000;
        private static final String[] CHANNELS = {"web", "mobile", "partner", "email"};

        private final Random random = new Random(SEED);

        static long timeMs(long index) {
            return START_MS + index / BIDS_PER_MS;
        }

        byte[] json(long index) {
            long auction = pick(index * 3 / 46, OPEN_AUCTIONS, 0.5);
            long bidder = pick(index / 46, ACTIVE_BIDDERS, 0.75);
            long priceCents = Math.round(100 * StrictMath.pow(10, 6 * random.nextDouble()));
            String channel = CHANNELS[random.nextInt(CHANNELS.length)];
            String url = "https://auctions.example/" + letters(10) + "/" + auction;
            return ("{\"auction\":" + auction + ",\"bidder\":" + bidder + ",\"price\":" + priceCents
                    + ",\"channel\":\"" + channel + "\",\"url\":\"" + url + "\",\"date_time\":"
                    + timeMs(index) + ",\"extra\":\"" + letters(50 + random.nextInt(30)) + "\"}")
                    .getBytes(StandardCharsets.UTF_8);
        }

        /** One of the latest `active` ids, of which one is hot until it is displaced. */
        private long pick(long newest, int active, double hotShare) {
            long id = random.nextDouble() < hotShare
                    ? newest / active * active
                    : newest - random.nextInt((int) Math.min(newest + 1, active));
            return FIRST_ID + id;
        }

        private String letters(int count) {
            char[] letters = new char[count];
            for (int i = 0; i < count; i++) {
                letters[i] = (char) ('a' + random.nextInt(26));
            }
            return new String(letters);
        }
    }
}
