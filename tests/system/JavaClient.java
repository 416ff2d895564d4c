import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.WindowedSerdes;

/**
 * The Java client and Kafka Streams, as references for the system tests. It reads one JSON command
 * from each line and answers with one JSON object, which has "error" if the command failed.
 */
public final class JavaClient {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Map<String, Object> settings;
    private final Admin admin;

    private JavaClient(Map<String, Object> settings, Admin admin) {
        this.settings = settings;
        this.admin = admin;
    }

    public static void main(String[] args) throws Exception {
        Map<String, Object> settings = Map.of("bootstrap.servers", args[0]);
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (Admin admin = Admin.create(settings)) {
            JavaClient client = new JavaClient(settings, admin);
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                System.out.println(JSON.writeValueAsString(client.answer(JSON.readTree(line))));
            }
        }
    }

    private Map<String, String> answer(JsonNode request) {
        String topic = request.path("topic").asText();
        try {
            switch (request.path("command").asText()) {
                case "topic_settings" -> {
                    return topicSettings(topic);
                }
                case "open_transactions" -> {
                    return openTransactions(request.get("prefix").asText());
                }
                case "group_members" -> {
                    return groupMembers(request.get("group").asText());
                }
                case "throttle" -> throttle(request.get("client_id").asText(),
                        request.get("quota").asText(), request.get("bytes_per_second"));
                case "create_topic" -> createTopic(topic, request.get("partitions").asInt());
                case "set_topic" -> setTopic(topic, request.get("name").asText(),
                        request.get("value").asText());
                case "delete_topic" -> admin.deleteTopics(List.of(topic)).all().get();
                case "add_partitions" -> admin.createPartitions(Map.of(topic,
                        NewPartitions.increaseTo(request.get("partitions").asInt()))).all().get();
                case "produce" -> produce(topic, request.get("key_type").asText(),
                        request.get("records"));
                case "transact" -> transact(topic, request.get("transactions"));
                case "count_windows" -> countWindows(topic, request);
                default -> throw new IllegalArgumentException("unknown command in " + request);
            }
            return Map.of();
        } catch (Exception e) {
            return Map.of("error", e.toString());
        }
    }

    private Map<String, String> topicSettings(String topic) throws Exception {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        Map<String, String> values = new HashMap<>();
        admin.describeConfigs(List.of(resource)).all().get().get(resource).entries()
                .forEach(entry -> values.put(entry.name(), entry.value()));
        return values;
    }

    private void setTopic(String topic, String name, String value) throws Exception {
        var change = new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET);
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        admin.incrementalAlterConfigs(Map.of(resource, List.of(change))).all().get();
    }

    /** The state of each transaction that is under way, by its id. */
    private Map<String, String> openTransactions(String prefix) throws Exception {
        var ongoing = new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
        return admin.listTransactions(ongoing).all().get().stream()
                .filter(listing -> listing.transactionalId().startsWith(prefix))
                .collect(Collectors.toMap(listing -> listing.transactionalId(),
                        listing -> listing.state().toString(), (first, second) -> first));
    }

    /** Each member's client id, by its member id. */
    private Map<String, String> groupMembers(String group) throws Exception {
        return admin.describeConsumerGroups(List.of(group)).all().get().get(group).members().stream()
                .collect(Collectors.toMap(member -> member.consumerId(), member -> member.clientId()));
    }

    /** Limits how fast a client may read or write, or with null lifts the limit. */
    private void throttle(String clientId, String quota, JsonNode rate) throws Exception {
        var client = new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, clientId));
        var change = new ClientQuotaAlteration.Op(quota, rate.isNull() ? null : rate.asDouble());
        admin.alterClientQuotas(List.of(new ClientQuotaAlteration(client, List.of(change)))).all().get();
    }

    private void createTopic(String topic, int partitions) throws Exception {
        admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get();
    }

    /** Each transaction has "commits", and "records" as for produce but with their "partition". */
    private void transact(String topic, JsonNode transactions) {
        Map<String, Object> transactional = new HashMap<>(settings);
        transactional.put("transactional.id", topic);
        try (var producer =
                new KafkaProducer<>(transactional, new StringSerializer(), new StringSerializer())) {
            producer.initTransactions();
            for (JsonNode transaction : transactions) {
                producer.beginTransaction();
                for (JsonNode record : transaction.get("records")) {
                    producer.send(new ProducerRecord<>(topic, record.get("partition").asInt(),
                            record.get("timestamp").asLong(), record.get("key").asText(),
                            record.get("value").toString()));
                }
                producer.flush();
                if (transaction.get("commits").asBoolean()) {
                    producer.commitTransaction();
                } else {
                    producer.abortTransaction();
                }
            }
        }
    }

    /** Each record has a "key", a JSON "value" and perhaps a "timestamp". Java places it. */
    private void produce(String topic, String keyType, JsonNode records) throws Exception {
        try (var producer =
                new KafkaProducer<>(settings, new ByteArraySerializer(), new StringSerializer())) {
            for (JsonNode record : records) {
                Long timestamp = record.has("timestamp") ? record.get("timestamp").asLong() : null;
                byte[] key = serializeKey(keyType, record.get("key"));
                String value = record.get("value").toString();
                var sent = producer.send(new ProducerRecord<>(topic, null, timestamp, key, value));
                producer.flush();
                sent.get();
            }
        }
    }

    private static byte[] serializeKey(String type, JsonNode key) {
        return switch (type) {
            case "STRING" -> Serdes.String().serializer().serialize(null, key.asText());
            case "INT" -> Serdes.Integer().serializer().serialize(null, key.asInt());
            case "BIGINT" -> Serdes.Long().serializer().serialize(null, key.asLong());
            case "DOUBLE" -> Serdes.Double().serializer().serialize(null, key.asDouble());
            default -> throw new IllegalArgumentException("unknown key type " + type);
        };
    }

    /**
     * Counts the topic's "record_count" records by text key and tumbling window of "size_ms", and
     * writes the counts to "sink" as text.
     */
    private void countWindows(String topic, JsonNode request) throws Exception {
        long sizeMs = request.get("size_ms").asLong();
        String sink = request.get("sink").asText();
        CountDownLatch pending = new CountDownLatch(request.get("record_count").asInt());
        var windows = TimeWindows.ofSizeAndGrace(Duration.ofMillis(sizeMs), Duration.ofDays(1));
        var keySerde = WindowedSerdes.timeWindowedSerdeFrom(String.class, sizeMs);
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(topic, Consumed.with(Serdes.String(), Serdes.ByteArray()))
                .groupByKey()
                .windowedBy(windows)
                .count(Materialized.as(Materialized.StoreType.IN_MEMORY))
                .toStream()
                .mapValues(count -> count.toString())
                .peek((window, count) -> pending.countDown())
                .to(sink, Produced.with(keySerde, Serdes.String()));

        Properties application = new Properties();
        application.putAll(settings);
        application.put("application.id", sink);
        application.put("state.dir", request.get("state_folder").asText());
        application.put("statestore.cache.max.bytes", 0);
        try (KafkaStreams streams = new KafkaStreams(builder.build(), application)) {
            streams.start();
            if (!pending.await(60, TimeUnit.SECONDS)) {
                throw new TimeoutException(pending.getCount() + " records were never counted");
            }
        }
    }
}
