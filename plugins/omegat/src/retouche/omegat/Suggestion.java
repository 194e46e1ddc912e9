package retouche.omegat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** An answer of /suggest, as the pane shows it. */
final class Suggestion {
    final String target;
    /** It names no memory and quotes no text: newer versions of OmegaT write it into the project's TMX. */
    final String description;

    Suggestion(String source, Map<?, ?> answer) throws IOException {
        List<Map<?, ?>> warnings = Json.objects(answer.get("warnings"));
        if ("none".equals(answer.get("kind")) && !warnings.isEmpty()) {
            throw new IOException(String.valueOf(warnings.get(0).get("message")));
        }
        target = Tags.toText(answer.get("target"), source);
        String cautions = warnings.stream().map(warning -> String.valueOf(warning.get("code")).replace('_', ' '))
                .distinct().collect(Collectors.joining(", "));
        description = origin(answer) + (cautions.isEmpty() ? "" : "; warning: " + cautions);
    }

    private static String origin(Map<?, ?> answer) {
        Object kind = answer.get("kind");
        if ("exact".equals(kind)) {
            return "exact match";
        }
        if ("scratch".equals(kind) || !(answer.get("match") instanceof Map)) {
            return "machine translation, no match";
        }
        Number score = (Number) ((Map<?, ?>) answer.get("match")).get("score");
        return score.intValue() + "% match, " + ("repaired".equals(kind) ? "repaired" : "not repaired");
    }
}
