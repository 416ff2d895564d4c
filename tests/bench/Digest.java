import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.generic.GenericRecord;

/**
 * A hash of a topic's rows. It ignores the order of rows and of fields, the case of names, and how
 * a number is spelt.
 */
final class Digest {
    private static final ObjectReader FIELDS = new ObjectMapper().readerFor(Map.class)
            .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private final boolean isTable;
    private final int windowBytes;
    private final String registry;
    private final MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
    private final Map<ByteBuffer, Long> latest = new HashMap<>();
    private Avro avro;
    private long records;
    private long rows;
    private long sum;

    /**
     * A stream's rows are its records, and a table's are the last of each key. The window at the
     * end of a key tells rows apart but is not hashed, since not every engine writes one.
     */
    Digest(boolean isTable, int windowBytes, String registry) throws NoSuchAlgorithmException {
        this.isTable = isTable;
        this.windowBytes = windowBytes;
        this.registry = registry;
    }

    void add(byte[] key, byte[] value) throws IOException {
        records++;
        Long older = isTable ? latest.remove(ByteBuffer.wrap(key)) : null;
        if (older != null) {
            rows--;
            sum -= older;
        }
        if (isTable && value == null) {
            return;
        }
        byte[] row = (describeKey(key) + describe(value)).getBytes(StandardCharsets.UTF_8);
        long hash = ByteBuffer.wrap(sha256.digest(row)).getLong();
        rows++;
        sum += hash;
        if (isTable) {
            latest.put(ByteBuffer.wrap(key), hash);
        }
    }

    @Override
    public String toString() {
        return String.format("%d %d %016x", records, rows, sum);
    }

    private String describeKey(byte[] key) throws IOException {
        if (key == null) {
            return "";
        }
        return key[0] == '{'
                ? describe(key)
                : HexFormat.of().formatHex(key, 0, key.length - windowBytes);
    }

    private String describe(byte[] bytes) throws IOException {
        Map<String, Object> fields = bytes[0] == 0 ? avroFields(bytes) : FIELDS.readValue(bytes);
        Map<String, String> sorted = new TreeMap<>();
        fields.forEach((name, value) -> sorted.put(name.toUpperCase(Locale.ROOT), spell(value)));
        return sorted.toString();
    }

    private static String spell(Object value) {
        if (value instanceof BigDecimal number) {
            return number.stripTrailingZeros().toPlainString();
        }
        return value instanceof CharSequence ? "'" + value + "'" : String.valueOf(value);
    }

    private Map<String, Object> avroFields(byte[] bytes) throws IOException {
        if (avro == null) {
            avro = new Avro(registry, Avro.idOf(bytes));
        }
        GenericRecord record = avro.decode(bytes);
        Map<String, Object> fields = new HashMap<>();
        avro.schema.getFields().forEach(field -> fields.put(field.name(), record.get(field.pos())));
        return fields;
    }
}
