package retouche.omegat;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeoutException;

/** Sends confirmed segments in order, on a thread of its own, and holds them while the server is away. */
final class Outbox {
    private static final int RETRY_SECONDS = 30;
    private static final int WAIT_SECONDS = 5;

    private final Queue<Confirmed> waiting = new ConcurrentLinkedQueue<>();
    private final ScheduledExecutorService sender = Executors.newSingleThreadScheduledExecutor(work -> {
        Thread thread = new Thread(work, "Retouche outbox");
        thread.setDaemon(true);
        return thread;
    });
    private volatile Future<?> latest;
    private String lastFailure;

    private static final class Confirmed {
        final int number;
        final Map<String, Object> unit;

        Confirmed(int number, Map<String, Object> unit) {
            this.number = number;
            this.unit = unit;
        }
    }

    Outbox() {
        sender.scheduleWithFixedDelay(this::sendAll, RETRY_SECONDS, RETRY_SECONDS, SECONDS);
    }

    void add(int segmentNumber, Map<String, Object> unit) {
        waiting.add(new Confirmed(segmentNumber, unit));
        latest = sender.submit(this::sendAll);
    }

    void awaitBriefly() {
        await(latest);
    }

    void close() {
        await(sender.submit(this::sendAll));
        if (!waiting.isEmpty()) {
            Notices.log("Confirmed segments that were never sent: " + waiting.size() + ".");
        }
    }

    private void sendAll() {
        while (Settings.enabled() && !waiting.isEmpty() && send(waiting.peek())) {
            waiting.remove();
        }
    }

    /** Whether the segment is done with: stored, or refused for good. */
    private boolean send(Confirmed segment) {
        try {
            Settings.server().post("/units", segment.unit);
            lastFailure = null;
            return true;
        } catch (IOException failure) {
            boolean forGood = isForGood(failure);
            String message = "Segment " + segment.number + " was not sent to the memory. \n" + failure.getMessage()
                    + (forGood ? "" : " \nIt will be tried again, with later ones, while OmegaT is open.");
            // One dialog for each cause: one for each segment would stop the user's work.
            if (failure.getMessage().equals(lastFailure)) {
                Notices.status(message);
            } else {
                Notices.dialog(message);
            }
            lastFailure = failure.getMessage();
            return forGood;
        }
    }

    /** A wrong key (401) can be corrected, and a rate limit (429) passes. */
    private static boolean isForGood(IOException failure) {
        int status = failure instanceof Server.Refusal ? ((Server.Refusal) failure).status : 0;
        return status / 100 == 4 && status != 401 && status != 429;
    }

    private static void await(Future<?> sending) {
        try {
            if (sending != null) {
                sending.get(WAIT_SECONDS, SECONDS);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException unfinished) {
            // The segments are still waiting, and the next attempt reports what is wrong.
        }
    }
}
