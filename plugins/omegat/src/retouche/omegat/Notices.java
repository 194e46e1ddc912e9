package retouche.omegat;

import java.util.MissingResourceException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;

import org.omegat.core.Core;
import org.omegat.util.Log;
import org.omegat.util.OStrings;

/** Errors, in OmegaT's status bar, dialogs and log. Any thread may call it. */
final class Notices {
    private static final String NAME = "Retouche";
    // OmegaT shows only messages of its own bundle. The first takes a name and a text, but 3.6 lacks it.
    private static final String ENGINE_ERROR = "MT_ENGINE_ERROR";
    private static final String PLAIN_ERROR = "LD_ERROR";
    private static final AtomicBoolean IN_STATUS_BAR = new AtomicBoolean();

    private Notices() {
    }

    static void status(String message) {
        show(message, Core.getMainWindow()::showStatusMessageRB);
    }

    static void dialog(String message) {
        show(message, (key, parts) -> Core.getMainWindow().displayErrorRB(null, key, parts));
    }

    static void log(String message) {
        Log.log(NAME + ": " + message);
    }

    static void clear() {
        if (IN_STATUS_BAR.getAndSet(false)) {
            Core.getMainWindow().showStatusMessageRB(null);
        }
    }

    private static void show(String message, BiConsumer<String, Object[]> display) {
        log(message);
        IN_STATUS_BAR.set(true);
        try {
            OStrings.getString(ENGINE_ERROR);
            display.accept(ENGINE_ERROR, new Object[] {NAME, message});
        } catch (MissingResourceException older) {
            display.accept(PLAIN_ERROR, new Object[] {NAME + ": " + message});
        }
    }
}
