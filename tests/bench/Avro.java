import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** Reads and writes the records of one registered schema. Threads may share it. */
final class Avro {
    // The schemas that schemas.py starts with.
    static final int BID_ID = 1;
    static final int CONVERTED_BID_ID = 2;

    private static final int HEADER_BYTES = 5;

    final Schema schema;
    private final int id;
    private final byte[] header;
    private final DatumReader<GenericRecord> reader;
    private final DatumWriter<GenericRecord> writer;

    /** Decoding skips the fields that are named as unread. */
    Avro(String registry, int id, String... unread) throws IOException {
        this.id = id;
        var address = URI.create(registry + "/schemas/ids/" + id).toURL();
        String text = new ObjectMapper().readTree(address).get("schema").asText();
        schema = new Schema.Parser().parse(text);
        header = ByteBuffer.allocate(HEADER_BYTES).putInt(1, id).array();
        List<Schema.Field> read = schema.getFields().stream()
                .filter(field -> !List.of(unread).contains(field.name()))
                .map(field -> new Schema.Field(field, field.schema())).toList();
        Schema projection =
                Schema.createRecord(schema.getName(), null, schema.getNamespace(), false, read);
        GenericData model = new GenericData().setFastReaderEnabled(true);
        model.addLogicalTypeConversion(new Conversions.DecimalConversion());
        reader = new GenericDatumReader<>(schema, projection, model);
        writer = new GenericDatumWriter<>(schema, model);
    }

    static int idOf(byte[] bytes) {
        return ByteBuffer.wrap(bytes).getInt(1);
    }

    GenericRecord decode(byte[] bytes) {
        if (bytes[0] != 0 || idOf(bytes) != id) {
            throw new IllegalArgumentException("the record is not of schema " + id);
        }
        try {
            return reader.read(null, DecoderFactory.get()
                    .binaryDecoder(bytes, HEADER_BYTES, bytes.length - HEADER_BYTES, null));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    byte[] encode(GenericRecord record) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
        bytes.writeBytes(header);
        try {
            writer.write(record, EncoderFactory.get().directBinaryEncoder(bytes, null));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
