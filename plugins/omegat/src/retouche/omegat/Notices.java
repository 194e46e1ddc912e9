package retouche.omegat;

import java.util.concurrent.atomic.AtomicBoolean;

import org.omegat.core.Core;
import org.omegat.util.Log;

/** Errors, in OmegaT's status bar, dialogs and log. Any thread may call it. */
final class Notices {
    // OmegaT shows only messages of its own bundle. This one is "ERROR: {0}".
    private static final String ERROR = "LD_ERROR";
    private static final String PREFIX = "Retouche: ";
    private static final AtomicBoolean IN_STATUS_BAR = new AtomicBoolean();

    private Notices() {
    }

    static void status(String message) {
        log(message);
        IN_STATUS_BAR.set(true);
        Core.getMainWindow().showStatusMessageRB(ERROR, PREFIX + message);
    }

    static void dialog(String message) {
        log(message);
        IN_STATUS_BAR.set(true);
        Core.getMainWindow().displayErrorRB(null, ERROR, PREFIX + message);
    }

    static void log(String message) {
        Log.log(PREFIX + message);
    }

    static void clear() {
        if (IN_STATUS_BAR.getAndSet(false)) {
            Core.getMainWindow().showStatusMessageRB(null);
        }
    }
}
