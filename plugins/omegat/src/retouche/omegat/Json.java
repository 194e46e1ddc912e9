package retouche.omegat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Writes maps, lists, strings and null as JSON. OmegaT has no JSON library that all its versions share. */
final class Json {
    private Json() {
    }

    static String write(Object value) {
        if (value instanceof Map) {
            StringJoiner members = new StringJoiner(",", "{", "}");
            ((Map<?, ?>) value).forEach((name, member) -> members.add(write(name) + ":" + write(member)));
            return members.toString();
        }
        if (value instanceof List) {
            StringJoiner items = new StringJoiner(",", "[", "]");
            ((List<?>) value).forEach(item -> items.add(write(item)));
            return items.toString();
        }
        return value == null ? "null" : quoted((String) value);
    }

    /** The objects in a parsed array. Anything else has none. */
    static List<Map<?, ?>> objects(Object array) {
        List<Map<?, ?>> objects = new ArrayList<>();
        if (array instanceof List) {
            ((List<?>) array).stream().filter(Map.class::isInstance).forEach(item -> objects.add((Map<?, ?>) item));
        }
        return objects;
    }

    private static String quoted(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char character : text.toCharArray()) {
            if (character < ' ' || character == '"' || character == '\\' || Character.isSurrogate(character)) {
                quoted.append(String.format("\\u%04x", (int) character));
            } else {
                quoted.append(character);
            }
        }
        return quoted.append('"').toString();
    }
}
