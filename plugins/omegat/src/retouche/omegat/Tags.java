package retouche.omegat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** OmegaT's tags, to and from the inline codes of Retouche's segments. */
final class Tags {
    // HTML's headings look the same, but they are text in a software message.
    private static final Pattern TAG = Pattern.compile("<(/?)(?!h[1-6]>)([a-zA-Z]+[0-9]+)(/?)>");

    private Tags() {
    }

    static List<Object> toSegment(String text) {
        List<Object> parts = new ArrayList<>();
        Map<String, Integer> seen = new HashMap<>();
        Matcher tag = TAG.matcher(text);
        int done = 0;
        while (tag.find()) {
            Map<String, Object> code = new LinkedHashMap<>();
            // Ids go by a tag's name, so that a target's agree with its source's in any order.
            code.put("code", tag.group(2) + tag.group(3) + "." + seen.merge(tag.group(), 1, Integer::sum));
            code.put("kind", !tag.group(1).isEmpty() ? "close" : tag.group(3).isEmpty() ? "open" : "standalone");
            code.put("native", tag.group());
            parts.add(text.substring(done, tag.start()));
            parts.add(code);
            done = tag.end();
        }
        parts.add(text.substring(done));
        return parts;
    }

    /** A code that the source lacks is the markup of another document, and is left out. */
    static String toText(Object segment, String source) {
        StringBuilder text = new StringBuilder();
        for (Object part : segment instanceof List ? (List<?>) segment : Collections.singleton(segment)) {
            if (part instanceof String) {
                text.append(part);
            } else if (part instanceof Map) {
                String markup = String.valueOf(((Map<?, ?>) part).get("native"));
                text.append(source.contains(markup) ? markup : "");
            }
        }
        return text.toString();
    }
}
