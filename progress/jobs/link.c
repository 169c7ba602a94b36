/* The link to a process of another job. Its control connection tells when that process ends, and sets up the way for
 * frames:
 *
 *     CONTACT  from both sides, first
 *     WAY      from each side, once either has a frame to send: its shared memory, after RING, or its network address
 *     JOINED   from each side, once it can take frames; the other may then send them
 *     GOODBYE  from a process that leaves in good order
 *     REFUSAL  in place of that, from a process that has found the other's job to have failed */
#include "progress/jobs/link.h"

#include "progress/channel.h"
#include "progress/jobs/foreign.h"
#include "progress/jobs/sockets.h"
#include "progress/network.h"
#include "progress/path.h"
#include "progress/placeholder.h"
#include "progress/start.h"
#include "support/system.h"
#include "transports/node.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum message_kind { NOTHING, CONTACT, RING, WAY, JOINED, GOODBYE, REFUSAL };

/* A ring holds fewer frames than this, and each poll takes at least one. */
enum { LAST_POLLS_MAX = 1024 };

struct contact_message {
    uint64_t kind;
    struct contact_address contact;
};

struct way {
    uint64_t kind;
    struct node_invitation invitation;
    char network[CONTACT_NETWORK_MAX];
    unsigned char secret[MINIMPI_SECRET_SIZE];
    uint64_t address_size;
    unsigned char address[MINIMPI_ADDRESS_MAX];
};

_Static_assert(COUNT_OF(((struct link *)0)->files) == NODE_FILES, "a link keeps the files of an invitation");

/* One control connection. */
struct line {
    struct list member; /* of its link's lines, or of `unnamed` until its contact address has come */
    struct link *link;
    struct control_connection *connection;
    bool has_contact;
};

static struct listener *listener;
static struct list unnamed = LIST_EMPTY(unnamed);

static const struct path *path_of(const struct link *link)
{
    return link->is_local ? &paths.local : &paths.network;
}

static struct control_connection *connection_of(const struct link *link)
{
    return CONTAINER_OF(link->lines.next, struct line, member)->connection;
}

static void send_word(struct control_connection *connection, uint64_t kind, int descriptor)
{
    control_connection_send(connection, &kind, sizeof kind, descriptor);
}

static void line_name(struct line *line, struct link *link)
{
    struct contact_message message = {CONTACT, own_contact};

    line->link = link;
    list_append(&link->lines, &line->member);
    link->job->connection_count++;
    control_connection_send(line->connection, &message, sizeof message, -1);
}

static void line_close(struct line *line)
{
    if (line->link)
        line->link->job->connection_count--;
    list_remove(&line->member);
    control_connection_close(line->connection);
    free(line);
}

static void take_contact(struct line *line, const struct contact_address *contact)
{
    line->has_contact = true;
    if (line->link)
        return;

    struct link *link = link_for_contact(contact);
    if (!link || link->has_ended || link->job->has_failed) {
        line_close(line);
        return;
    }
    list_remove(&line->member);
    line_name(line, link);
    link_note_change(link);
}

static bool take_way(struct link *link, const struct way *way, int *descriptor)
{
    if (link->way || way->address_size > sizeof way->address)
        return false;
    link->way = malloc(sizeof *way);
    if (!link->way) {
        link_end(link, false, "cannot be reached: out of memory");
        return true;
    }
    *link->way = *way;
    link->way->network[CONTACT_NETWORK_MAX - 1] = '\0';
    link->files[NODE_SEGMENT_FILE] = *descriptor;
    *descriptor = -1;
    link->is_wanted = true;
    return true;
}

/* Returns false for a message that no correct process sends. It sets `*descriptor` to -1 if it keeps it. */
static bool take_message(struct link *link, uint64_t kind, const void *data, size_t size, int *descriptor)
{
    if (kind == WAY && size == sizeof(struct way))
        return take_way(link, data, descriptor);
    if (kind == RING && link->files[NODE_RING_FILE] < 0) {
        link->files[NODE_RING_FILE] = *descriptor;
        *descriptor = -1;
    } else if (kind == JOINED) {
        link->is_joined_there = true;
    } else if (kind == GOODBYE) {
        link_end(link, false, "has left MPI");
    } else if (kind == REFUSAL) {
        link_end(link, true, "has given this job up, since a process of it has died or cannot be reached");
    } else {
        return false;
    }
    return true;
}

static void hear(void *owner, const void *data, size_t size, int descriptor)
{
    struct line *line = owner;
    uint64_t kind = size >= sizeof kind ? *(const uint64_t *)data : 0;

    if (!line->has_contact && kind == CONTACT && size == sizeof(struct contact_message))
        take_contact(line, &((const struct contact_message *)data)->contact);
    else if (!line->link)
        line_close(line);
    else if (line->has_contact && take_message(line->link, kind, data, size, &descriptor))
        link_note_change(line->link);
    else
        link_end(line->link, true, "sent a message that makes no sense; it may use another version of minimpi");
    descriptor_close(&descriptor);
}

/* A process that never answered may have left in good order before it heard of us. */
static void hear_end(void *owner, const char *cause)
{
    struct line *line = owner;

    if (!line->link)
        line_close(line);
    else if (line->has_contact)
        link_end(line->link, true, "has died, or cannot be reached any more (%s)", cause);
    else
        link_end(line->link, false, "has ended, or cannot be reached (%s)", cause);
}

static const struct control_handlers handlers = {hear, hear_end};

static void arrive(void *unused, struct control_connection *connection)
{
    struct line *line = malloc(sizeof *line);

    (void)unused;
    if (!line) {
        control_connection_close(connection);
        return;
    }
    *line = (struct line){.connection = connection};
    list_append(&unnamed, &line->member);
    control_connection_attend(connection, &handlers, line);
}

void link_dial(struct link *link)
{
    if (!list_is_empty(&link->lines) || link->has_ended)
        return;

    struct line *line = calloc(1, sizeof *line);
    if (line && (line->connection = control_connection_dial(&link->contact.listener, &handlers, line))) {
        line_name(line, link);
        return;
    }
    link_end(link, false, "cannot be reached: %s", line ? progress_problem() : "out of memory");
    free(line);
}

static bool send_way(struct link *link)
{
    const struct minimpi_port *port = &paths.network.port;
    struct way way = {.kind = WAY};
    int files[NODE_FILES] = {-1, -1};

    if (link->is_local) {
        if (node_transport.invite(link->peer, &link->endpoint, &way.invitation, files) != 0)
            return false;
        send_word(connection_of(link), RING, files[NODE_RING_FILE]);
        descriptor_close(&files[NODE_RING_FILE]);
    } else {
        network_label(way.network, sizeof way.network);
        memcpy(way.secret, network_secret(), sizeof way.secret);
        memcpy(way.address, port->address, way.address_size = port->address_size);
    }
    control_connection_send(connection_of(link), &way, sizeof way, files[NODE_SEGMENT_FILE]);
    return true;
}

static void close_files(struct link *link)
{
    for (size_t i = 0; i < NODE_FILES; i++)
        descriptor_close(&link->files[i]);
}

static bool join_network(struct link *link)
{
    char network[CONTACT_NETWORK_MAX];

    network_label(network, sizeof network);
    if (strcmp(network, link->way->network) == 0)
        return paths.network.transport->connect(paths.network.port.instance, peer_name(link->peer), link->peer,
                                                &link->endpoint) == 0;
    progress_explain("it uses the network %s, and this process %s; give both jobs the same MINIMPI_NETWORK",
                     link->way->network, network);
    return false;
}

static bool join(struct link *link)
{
    if (link->is_local ? node_transport.accept(link->endpoint, &link->way->invitation, link->files) != 0
                       : !join_network(link))
        return false;
    close_files(link);
    send_word(connection_of(link), JOINED, -1);
    return true;
}

void link_advance(struct link *link)
{
    if (!link->is_met || !link->is_wanted || link->is_open)
        return;
    link_dial(link);
    if (link->has_ended)
        return;
    peer_connect(link->peer);
    if ((!link->has_sent_way && !send_way(link)) || (link->way && !link->has_joined && !join(link))) {
        link_end(link, true, "cannot be reached: %s", progress_problem());
        return;
    }
    link->has_sent_way = true;
    link->has_joined = link->way != NULL;
    if (!link->has_joined || !link->is_joined_there)
        return;
    link->is_open = true;
    peer_use(link->peer, path_of(link), path_of(link)->transport, link->endpoint);
    /* What has waited must leave before the peer is woken to take it. */
    progress_catch_up();
}

void link_connect(struct peer *peer)
{
    struct link *link = link_of(peer);

    peer_use_placeholder(peer, path_of(link), peer->is_lost ? PLACEHOLDER_LOST : PLACEHOLDER_WAITING);
    link->is_wanted = true;
    link_note_change(link);
}

bool link_is_local(const struct peer *peer)
{
    return link_of(peer)->is_local;
}

static void take_last_frames(const struct link *link)
{
    for (unsigned i = 0; i < LAST_POLLS_MAX; i++) {
        if (link->is_local && !node_transport.has_frames(link->endpoint))
            return;
        if (!progress_catch_up() && !link->is_local)
            return;
    }
}

static void close_lines(struct list *lines, enum message_kind last_word)
{
    LIST_EACH (member, lines) {
        struct line *line = CONTAINER_OF(member, struct line, member);

        if (last_word != NOTHING)
            send_word(line->connection, last_word, -1);
        line_close(line);
    }
}

void link_sever(struct link *link)
{
    struct peer *peer = link->peer;

    if (link->endpoint)
        take_last_frames(link);
    peer->is_lost = true;
    if (peer->transport)
        peer_use_placeholder(peer, path_of(link), PLACEHOLDER_LOST);
    if (link->endpoint)
        path_of(link)->transport->disconnect(link->endpoint);
    link->endpoint = NULL;
    close_files(link);
    close_lines(&link->lines, link->job->has_failed ? REFUSAL : NOTHING);
}

/* Frames in a ring outlive their sender. On a network, a last frame follows them, and its receiver closes the control
 * connection. */
void link_flush(struct link *link)
{
    static const uint8_t header[8] = {FRAME_KIND_FAREWELL};

    if (!link->is_local && link->peer->transport)
        channel_post(link->peer, header, sizeof header, NULL, 0);
}

bool link_is_flushed(const struct link *link)
{
    const struct peer *peer = link->peer;

    return !peer->transport || peer->is_lost || (link->is_local && list_is_empty(&peer->blocked));
}

static void hear_farewell(struct peer *peer, const void *header, const void *payload, size_t size)
{
    (void)header;
    (void)payload;
    (void)size;
    if (!peer_is_foreign(peer))
        channel_refuse(peer, "a farewell within its job");
    link_end(link_of(peer), false, "has left MPI");
}

static const struct way *way_to(struct minimpi_name name)
{
    const struct link *link = link_find(name);

    return link ? link->way : NULL;
}

int link_find_address(struct minimpi_name name, void *address, size_t *size)
{
    const struct way *way = way_to(name);

    if (!way) {
        progress_explain("it is not a process of a connected job");
        return EHOSTUNREACH;
    }
    memcpy(address, way->address, *size = way->address_size);
    return 0;
}

const unsigned char *link_find_secret(struct minimpi_name name)
{
    static const unsigned char none[MINIMPI_SECRET_SIZE];
    const struct way *way = way_to(name);

    return way ? way->secret : none;
}

void link_describe(struct minimpi_name name, char *text, size_t size)
{
    const struct link *link = link_find(name);
    char host[IP_TEXT_MAX] = "";

    if (link && link->contact.listener.interface_count > 0)
        ip_format(link->contact.listener.interfaces[0], host);
    snprintf(text, size, "rank %u of a connected job%s%s", name.rank, *host ? " on " : "", host);
}

void link_lose(struct minimpi_name name, const char *cause)
{
    struct link *link = link_find(name);

    if (!link || link->has_ended)
        return;
    snprintf(link->trouble, sizeof link->trouble, "%s", cause);
    link_note_change(link);
}

bool links_open(void)
{
    channel_handle(FRAME_KIND_FAREWELL, 8, hear_farewell);
    if (!listener)
        listener = listener_open(arrive, NULL, &own_contact.listener);
    return listener != NULL;
}

void link_free(struct link *link)
{
    close_lines(&link->lines, GOODBYE);
    close_files(link);
    list_remove(&link->changed);
    free(link->way);
    free(link);
}

void links_close(void)
{
    if (listener)
        listener_close(listener);
    listener = NULL;
    close_lines(&unnamed, NOTHING);
}
