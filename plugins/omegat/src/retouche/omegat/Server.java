package retouche.omegat;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.text.ParseException;
import java.util.Map;
import java.util.regex.Pattern;

import javax.net.ssl.SSLException;

/**
 * Retouche's REST API. Every failure is an IOException whose message is meant for the user. Of the address, it
 * names only the host and port, because the rest may hold a key.
 */
final class Server {
    private static final int CONNECT_MILLIS = 5_000;
    private static final int ANSWER_MILLIS = 30_000;
    private static final int MAX_ANSWER_BYTES = 16_000_000;
    private static final Pattern LOOPBACK = Pattern.compile("(?i)localhost|127(\\.[0-9]+){3}|\\[::1\\]");

    private final String address;
    private final String key;

    /** An error that Retouche itself answered with. */
    static final class Refusal extends IOException {
        private static final long serialVersionUID = 1;
        final int status;

        Refusal(int status, String message) {
            super(message);
            this.status = status;
        }
    }

    Server(String address, String key) {
        this.address = (address.contains("://") ? "" : "http://") + address.trim().replaceAll("/+$", "");
        this.key = key.trim();
    }

    Map<?, ?> get(String route) throws IOException {
        return call(route, null);
    }

    Map<?, ?> post(String route, Map<String, Object> request) throws IOException {
        return call(route, Json.write(request).getBytes(UTF_8));
    }

    private Map<?, ?> call(String route, byte[] request) throws IOException {
        URL url = url(route);
        String host = url.getHost() + (url.getPort() < 0 ? "" : ":" + url.getPort());
        HttpURLConnection connection = open(url);
        int status = 0;
        Map<?, ?> answer;
        try {
            if (request != null) {
                send(connection, request);
            }
            status = connection.getResponseCode();
            InputStream body = status < 400 ? connection.getInputStream() : connection.getErrorStream();
            answer = JsonReader.readObject(read(body));
        } catch (ParseException notJson) {
            throw foreign(host, status);
        } catch (SocketTimeoutException slow) {
            throw new IOException(host + " did not answer in time.");
        } catch (SSLException insecure) {
            throw new IOException("There is no secure connection to " + host + ": " + insecure.getMessage());
        } catch (IOException unreachable) {
            throw new IOException("Nothing answers at " + host + ". Is the server running?");
        }
        if (answer.get("error") instanceof Map) {
            throw new Refusal(status, String.valueOf(((Map<?, ?>) answer.get("error")).get("message")));
        }
        if (status >= 300) {
            throw foreign(host, status);
        }
        return answer;
    }

    private URL url(String route) throws IOException {
        IOException malformed = new IOException("The address should look like " + Settings.DEFAULT_ADDRESS + ".");
        try {
            URI uri = new URI(address + "/api/v1" + route);
            if (uri.getHost() == null || uri.getPort() > 0xFFFF || !uri.getScheme().matches("(?i)https?")) {
                throw malformed;
            }
            return uri.toURL();
        } catch (URISyntaxException quotesTheAddress) {
            throw malformed;
        }
    }

    private HttpURLConnection open(URL url) throws IOException {
        // Java's own complaint about a header would quote the key.
        if (!key.matches("[!-~]*")) {
            throw new IOException("The key holds a space or another character that no key has.");
        }
        boolean isLocal = LOOPBACK.matcher(url.getHost()).matches();
        HttpURLConnection connection =
                (HttpURLConnection) (isLocal ? url.openConnection(Proxy.NO_PROXY) : url.openConnection());
        connection.setConnectTimeout(CONNECT_MILLIS);
        connection.setReadTimeout(ANSWER_MILLIS);
        connection.setUseCaches(false);
        connection.setInstanceFollowRedirects(false); // The key goes only where the user sent it.
        connection.setRequestProperty("Accept", "application/json");
        if (!key.isEmpty()) {
            connection.setRequestProperty("Authorization", "Bearer " + key);
        }
        return connection;
    }

    private static void send(HttpURLConnection connection, byte[] request) throws IOException {
        connection.setDoOutput(true);
        connection.setRequestProperty("Content-Type", "application/json");
        try (OutputStream body = connection.getOutputStream()) {
            body.write(request);
        }
    }

    /** An answer that is too long is cut, and then does not parse. */
    private static String read(InputStream stream) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        byte[] block = new byte[8192];
        try (InputStream body = stream) {
            for (int count; body != null && bytes.size() < MAX_ANSWER_BYTES && (count = body.read(block)) >= 0;) {
                bytes.write(block, 0, count);
            }
        }
        return new String(bytes.toByteArray(), UTF_8);
    }

    private static IOException foreign(String host, int status) {
        return new IOException("What answers at " + host + " is not Retouche (HTTP " + status + ").");
    }
}
