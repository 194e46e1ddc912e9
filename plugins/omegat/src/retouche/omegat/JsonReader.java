package retouche.omegat;

import java.text.ParseException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads JSON into maps, lists, strings, doubles, booleans and null. */
final class JsonReader {
    private static final int MAX_DEPTH = 50;
    private static final Pattern NUMBER = Pattern.compile("-?[0-9]+(\\.[0-9]+)?([eE][-+]?[0-9]+)?");
    private static final Pattern HEX = Pattern.compile("[0-9a-fA-F]{4}");
    private static final String ESCAPES = "\"\\/bfnrt";
    private static final String ESCAPED = "\"\\/\b\f\n\r\t";

    private final String json;
    private int at;

    private JsonReader(String json) {
        this.json = json;
    }

    static Map<?, ?> readObject(String json) throws ParseException {
        JsonReader reader = new JsonReader(json);
        reader.expect("{");
        return reader.object(1);
    }

    private Object value(int depth) throws ParseException {
        if (depth > MAX_DEPTH) {
            throw malformed();
        } else if (take("{")) {
            return object(depth + 1);
        } else if (take("[")) {
            return array(depth + 1);
        } else if (take("\"")) {
            return string();
        } else if (take("true")) {
            return true;
        } else if (take("false")) {
            return false;
        }
        return take("null") ? null : Double.valueOf(match(NUMBER));
    }

    private Map<String, Object> object(int depth) throws ParseException {
        Map<String, Object> members = new LinkedHashMap<>();
        while (!take("}")) {
            if (!members.isEmpty()) {
                expect(",");
            }
            expect("\"");
            String name = string();
            expect(":");
            members.put(name, value(depth));
        }
        return members;
    }

    private List<Object> array(int depth) throws ParseException {
        List<Object> items = new ArrayList<>();
        while (!take("]")) {
            if (!items.isEmpty()) {
                expect(",");
            }
            items.add(value(depth));
        }
        return items;
    }

    private String string() throws ParseException {
        StringBuilder text = new StringBuilder();
        for (char character = next(); character != '"'; character = next()) {
            text.append(character == '\\' ? unescape(next()) : character);
        }
        return text.toString();
    }

    private char unescape(char letter) throws ParseException {
        if (letter == 'u') {
            return (char) Integer.parseInt(match(HEX), 16);
        }
        if (ESCAPES.indexOf(letter) < 0) {
            throw malformed();
        }
        return ESCAPED.charAt(ESCAPES.indexOf(letter));
    }

    private char next() throws ParseException {
        if (at == json.length()) {
            throw malformed();
        }
        return json.charAt(at++);
    }

    private String match(Pattern pattern) throws ParseException {
        Matcher found = pattern.matcher(json).region(at, json.length());
        if (!found.lookingAt()) {
            throw malformed();
        }
        at = found.end();
        return found.group();
    }

    private boolean take(String token) {
        while (at < json.length() && Character.isWhitespace(json.charAt(at))) {
            at++;
        }
        boolean found = json.startsWith(token, at);
        at += found ? token.length() : 0;
        return found;
    }

    private void expect(String token) throws ParseException {
        if (!take(token)) {
            throw malformed();
        }
    }

    private ParseException malformed() {
        return new ParseException("Malformed JSON", at);
    }
}
